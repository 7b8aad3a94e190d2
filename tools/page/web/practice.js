// Practice: the answers that were given, and their marks.

const MOST_STEPS_SUMMARIZED = 100;

/** Steps are numbered from 1. One closes when all its questions are answered, or when it is
 * revealed; it then has a mark for every question, and takes no more answers. */
class Practice {
  /** @param {Stepped[]} machines @param {number} last */
  constructor(machines, last) {
    const lists = machines.map(questionsOn);
    this.steps = machines[0].steps;
    /** Machines take turns, so that a key is never the answer for two. */
    this.questions = upTo(last).map((index) =>
      machines.flatMap((machine, which) =>
        lists[which][index].map((question) => ({ ...question, machine })),
      ),
    );
    /** In the order of the questions; null for one that was revealed.
     * @type {Map<number, (string | null)[]>} */
    this.given = new Map();
  }

  /** @param {number} number */
  repliesAt(number) {
    const given = this.given.get(number) ?? [];
    return (this.questions[number - 1] ?? []).map((question, i) => ({
      ...question,
      given: /** @type {string | null | undefined} */ (given[i]),
      isRight: given[i] === question.answer,
    }));
  }

  /** @param {number} number */
  nextQuestion(number) {
    return this.repliesAt(number).find(({ given }) => given === undefined);
  }

  /** @param {number} number */
  isClosed(number) {
    return !this.nextQuestion(number);
  }

  /** @param {number} number @param {string | null} choice */
  answer(number, choice) {
    this.given.set(number, [...(this.given.get(number) ?? []), choice]);
  }

  /** @param {number} number */
  reveal(number) {
    while (!this.isClosed(number)) this.answer(number, null);
  }

  /** The closed steps that had questions, in order. */
  marked() {
    return [...this.given.keys()].filter((number) => this.isClosed(number)).sort((a, b) => a - b);
  }

  /** @param {number} number */
  mistakesAt(number) {
    return this.repliesAt(number).filter(({ isRight }) => !isRight);
  }

  score() {
    const replies = this.marked().flatMap((number) => this.repliesAt(number));
    return `${count(replies.filter(({ isRight }) => isRight).length)} of ${count(replies.length)} right`;
  }

  /** @param {number} number @param {Stepped} machine @param {() => void} changed */
  view(number, machine, changed) {
    const asked = this.nextQuestion(number);
    const replies = this.repliesAt(number).filter(
      (reply) => reply.machine === machine && reply.given !== undefined,
    );
    /** @param {string} choice @param {number} index */
    const choiceButton = (choice, index) =>
      button(
        [index < 9 && el("kbd", {}, String(index + 1)), choice],
        { class: "choice", "aria-label": choice },
        (event) => {
          // The second half of a double click would land on the next question.
          if (event.detail > 1) return;
          this.answer(number, choice);
          changed();
        },
      );
    return el(
      "div",
      "quiz",
      replies.map((reply) => el("p", {}, replyView(reply, !asked))),
      asked?.machine === machine &&
        el("p", "asking", el("b", {}, asked.prompt), asked.choices.map(choiceButton)),
      asked && asked.machine !== machine && !replies.length && hint(`${asked.machine.name} first.`),
    );
  }

  /** @param {(number: number) => void} visit @param {() => void} startAgain */
  summary(visit, startAgain) {
    const wrong = this.marked().filter((number) => this.mistakesAt(number).length > 0);
    const open = upTo(this.questions.length + 1).filter((number) => !this.isClosed(number));
    /** @param {number} number */
    const link = (number) =>
      button([`Step ${number}: `, el("code", {}, this.steps[number - 1].reference)], "", () =>
        visit(number),
      );
    const items = wrong.slice(0, MOST_STEPS_SUMMARIZED).map((number) => {
      const mistakes = this.mistakesAt(number).map((reply) =>
        el("p", {}, reply.machine.name && `${reply.machine.name}: `, replyView(reply, true)),
      );
      return el("li", {}, link(number), el("div", {}, mistakes));
    });
    const verdict = wrong.length
      ? `${counted(wrong.length, "step was", "steps were")} wrong.`
      : "No step was wrong.";
    return el(
      "section",
      "summary",
      el("h2", {}, `Summary: ${this.score()}`),
      el(
        "p",
        {},
        verdict,
        open.length > 0 && ` ${counted(open.length, "step is", "steps are")} not finished.`,
      ),
      el("ol", {}, items),
      items.length < wrong.length && hint(`These are the first ${items.length}.`),
      open.length > 0 && button(`Go on at step ${open[0]}`, { id: "resume" }, () => visit(open[0])),
      " ",
      button("Start again", { id: "again" }, startAgain),
    );
  }
}

/** @param {Question & {given?: string | null, isRight: boolean}} reply @param {boolean} isMarked */
function replyView({ prompt, given, answer, isRight }, isMarked) {
  const mark = isRight ? "✓ right" : `✗ the answer is ${answer}`;
  return [
    `${prompt} `,
    given ? el("b", {}, given) : el("i", {}, "no answer"),
    " ",
    isMarked && el("span", isRight ? "right" : "wrong", mark),
  ];
}

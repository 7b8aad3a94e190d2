// What practice asks about a step. Each answer is a cell of the step's row in the table.

const REQUESTS = ["read", "read_exclusive", "upgrade"];

/** The choices are the usual ones, and whatever else is the answer at some step.
 * @param {Stepped} machine @param {string} prompt @param {string[]} usual
 * @param {(step: Step) => string} answerAt @returns {(step: Step) => Question} */
function topic(machine, prompt, usual, answerAt) {
  const met = machine.steps.filter(asksCaches).map(answerAt).sort();
  const choices = unique([...usual, ...met]);
  return (step) => ({
    prompt: prompt.replace("CORE", () => machine.processors[step.core ?? 0]),
    choices,
    answer: answerAt(step),
  });
}

/** @param {Step} step */
const asksCaches = (step) => step.row.result !== "" || step.operation === "store-conditional";

/** @param {Stepped} machine */
function busTopics(machine) {
  const { moves } = machine.protocol;
  const issued = moves.flatMap((move) => move.actions).filter((name) => name.startsWith("Bus"));
  const flushed = moves
    .filter(({ event, actions }) => issued.includes(event) && actions.includes("Flush"))
    .map(({ event }) => `${event}, Flush`);
  const usual = ["nothing", ...issued, ...flushed];
  return [topic(machine, "On the bus?", usual, (step) => step.row.traffic || "nothing")];
}

/** @param {Stepped} machine */
function directoryTopics(machine) {
  /** @param {Step} step @param {string[]} kinds */
  const among = (step, kinds) =>
    kinds.filter((kind) => step.messages?.includes(kind)).join(", ") || "nothing";
  const toOthers = ["forward", "invalidate"];
  return [
    topic(machine, "CORE’s request to the home?", ["nothing", ...REQUESTS], (step) =>
      among(step, [...REQUESTS, "write"]),
    ),
    topic(machine, "The home’s message to other caches?", ["nothing", ...toOthers], (step) =>
      among(step, toOthers),
    ),
    topic(
      machine,
      "The entry afterwards?",
      ["uncached", "shared", "modified"],
      (step) => step.directory?.state ?? "",
    ),
  ];
}

/** The table tells a line that was lost (I) from one that is absent (-), and a protocol does not.
 * @param {Stepped} machine */
function stateTopic(machine) {
  const [invalid, ...valid] = machine.protocol.states;
  /** @param {Step} step */
  const stateAt = (step) => step.states[step.core ?? 0];
  const mayBeAbsent = machine.steps.some((step) => asksCaches(step) && stateAt(step) === "-");
  const notHeld = mayBeAbsent ? `${invalid} or -` : invalid;
  return topic(machine, "CORE’s state afterwards?", [notHeld, ...valid], (step) =>
    valid.includes(stateAt(step)) ? stateAt(step) : notHeld,
  );
}

/** @param {Step} step @returns {Question[]} */
function translationQuestions(step) {
  const [made] = step.translations ?? [];
  if (!made) return [];
  const tlb = { prompt: "In the TLB?", choices: ["hit", "miss"], answer: tlbOutcome(made) };
  const fault = {
    prompt: "Page fault?",
    choices: ["yes", "no"],
    answer: made.fault ? "yes" : "no",
  };
  return tlb.answer ? [tlb, fault] : [fault];
}

/** A list for each step. @param {Stepped} machine @returns {Question[][]} */
function questionsOn(machine) {
  const topics = [
    topic(machine, "Hit or miss?", ["hit", "miss"], (step) => outcomeOf(machine, step)),
  ];
  if (hasProtocol(machine)) {
    topics.push(...(machine.directory ? directoryTopics : busTopics)(machine), stateTopic(machine));
  }
  return machine.steps.map((step) => {
    if (step.core === null || step.operation === "evict") return [];
    const attempt = {
      prompt: "What comes of it?",
      choices: ["succeeds", "fails"],
      answer: attemptOf(step),
    };
    return [
      ...translationQuestions(step),
      ...(attempt.answer ? [attempt] : []),
      ...(machine.has_caches !== false && asksCaches(step) ? topics.map((ask) => ask(step)) : []),
    ];
  });
}

// Runs a question, and shows its text, its pictures or its JSON. The old answer stays until the new
// one is ready.

const MOST_SHOWN_BYTES = 300_000;
const MOST_MESSAGE_LENGTH = 4000;
const SLOW_MS = 250;
const PICTURES_FILE = "pictures.html";
const FAILED = 2;
/** With no references, the program turns to standard input, which is empty here. */
const NO_INPUT = /^standard input: /;

/** What to add to the program's message, since it does not know that it is in a browser.
 * @type {[RegExp, string][]} */
const BROWSER_ADVICE = [
  [
    /out of memory|this computer has|No space left/,
    "This is too large for the browser. The installed program can use all of a computer's memory.",
  ],
  [/No such file/, "A link carries no files. Drop this one on the page."],
  [/[‘’“”].* is left over/, "Curly quotes do not join words. Type straight ones in their place."],
];

/** Parts what the program said into its notes and its error. @param {Outcome} outcome */
function readMessages({ messages }) {
  const all = messages
    .slice(-MOST_MESSAGE_LENGTH)
    .split(/^cachesim: /m)
    .map((text) => text.trim());
  const isNote = (/** @type {string} */ text) => text.startsWith("note: ");
  const error = all.filter((text) => text && !isNote(text)).join("\n");
  const advice = BROWSER_ADVICE.find(([sign]) => sign.test(error))?.[1];
  return {
    notes: all.filter(isNote).map((text) => text.slice("note: ".length)),
    error: advice ? `${error}\n${advice}` : error,
  };
}

/** @param {Question} question @returns {View[]} */
function viewsOf(question) {
  const pictures = question.option("html") ? /** @type {const} */ (["pictures"]) : [];
  const json = question.option("json") ? /** @type {const} */ (["json"]) : [];
  return ["text", ...pictures, ...json];
}

/** @param {Question} question @param {View} view */
function wordsFor(question, view) {
  if (view === "pictures") return question.wordsWith(["--html", PICTURES_FILE], ["html"]);
  const rivals = ["json", "csv", "markdown", "latex", "blank", "table"];
  return view === "json" ? question.wordsWith(["--json"], rivals) : question.words;
}

/** The focus stays in the bar, where it would be lost with the control. @param {HTMLElement} control */
function hideInBar(control) {
  if (control.contains(document.activeElement)) byId("views").focus();
  control.hidden = true;
}

class Answer {
  slowTimer = 0;
  pictures = new Pictures();

  /** @param {Engine} engine */
  constructor(engine) {
    this.engine = engine;
    byId("stop").addEventListener("click", () => {
      engine.stop();
      this.fail("Stopped.");
      byId("again").hidden = false;
      byId("again").focus();
    });
  }

  /** @param {Question} question @param {View} view @param {Form} form */
  async show(question, view, form) {
    this.begin(form);
    const run = (/** @type {View} */ chosen) =>
      this.engine.run(wordsFor(question, chosen), (bar) => this.showBar(bar));
    let outcome = await run(view);
    // Some questions have an answer, but no picture.
    const obstacle =
      view === "pictures" && outcome.status === FAILED && readMessages(outcome).error;
    if (obstacle) outcome = await run("text");

    const { notes, error } = readMessages(outcome);
    if (NO_INPUT.test(error)) return this.fail(form.askForInput());
    if (outcome.status === FAILED) {
      const label = form.showError(error);
      return this.fail(label ? `No answer yet. See the message under “${label}”.` : error, error);
    }
    form.clearError();
    const text = new TextDecoder().decode(outcome.output.subarray(0, MOST_SHOWN_BYTES));
    const isCut = outcome.output.length > MOST_SHOWN_BYTES;
    const page = view === "pictures" ? outcome.written.get(PICTURES_FILE) : undefined;
    const lead = /^(?:Answer|Totals) +([^]*?)\n\n/.exec(text)?.[1].replace(/\n +/g, "\n") ?? "";

    for (const id of ["lead", "peek", "spoken"]) byId(id).textContent = lead;
    const [first] = (lead && /^[^]*?\n\n/.exec(text)) || [""];
    refill(byId("text"), first && el("b", {}, first), text.slice(first.length));
    const remarks = [
      ...notes,
      obstacle ? `There are no pictures: ${obstacle}` : "",
      isCut && !page ? "Only the start is shown. The download has it all." : "",
    ];
    refill(byId("notes"), noteList(remarks));
    const name = view === "json" || question.has("json") ? "answer.json" : "answer.txt";
    const printed = page || !outcome.output.length ? [] : [[name, outcome.output]];
    this.offer(/** @type {[string, BlobPart][]} */ ([...printed, ...outcome.written]));
    byId("text").hidden = Boolean(page);
    this.pictures.show(page);
    this.end("answered");
  }

  /** @param {Form} form */
  begin(form) {
    byId("answer").setAttribute("aria-busy", "true");
    hideInBar(byId("again"));
    this.showBar("");
    clearTimeout(this.slowTimer);
    this.slowTimer = setTimeout(() => {
      byId("running").hidden = false;
      byId("failure").textContent = "";
      byId("peek").textContent = "Working…";
      form.clearError();
      this.offer([]);
      byId("answer").dataset.state = "running";
    }, SLOW_MS);
  }

  /** @param {"answered" | "failed"} state */
  end(state, failure = "") {
    clearTimeout(this.slowTimer);
    hideInBar(byId("running"));
    byId("failure").textContent = failure;
    byId("answer").dataset.state = state;
    byId("answer").setAttribute("aria-busy", "false");
  }

  /** @param {string} message @param {string} cause */
  fail(message, cause = message) {
    byId("peek").textContent = cause;
    this.offer([]);
    this.end("failed", message);
  }

  /** Forgets the answer, which was to another question altogether. */
  clear() {
    for (const id of ["lead", "text", "notes", "peek", "failure"]) byId(id).replaceChildren();
    this.pictures.show(undefined);
  }

  /** @param {string} bar as the program draws it on a terminal */
  showBar(bar) {
    const [, share, records] = /(?:(\d+)% +)?(\S+ records)$/.exec(bar) ?? [];
    byId("done").textContent = records ?? "Working…";
    if (share) byId("bar").setAttribute("value", share);
    else byId("bar").removeAttribute("value");
  }

  /** @param {[string, BlobPart][]} files */
  offer(files) {
    const buttons = files.map(([name, bytes]) => {
      // A link must not be able to give a file the name of a program.
      const safe = /\.(html|svg|json|csv|txt|gz)$/.test(name) ? name : `${name}.txt`;
      return button(`Save ${safe}`, "plain", () => download(safe, bytes));
    });
    refill(byId("downloads"), buttons);
  }
}

// Keeps the form, the command line, the link and the answer in step.

const MOST_COMMAND_LENGTH = 100_000;
const MOST_WORDS = 2000;
/** Browsers limit how often a page may change its address. */
const LINK_DELAY_MS = 300;

class Playground {
  /** @type {Map<Kind, string[]>} the last question of each kind */
  left = new Map();
  /** @type {Record<string, View>} for each command that does not show its text */
  views = { steps: "pictures", sweep: "pictures", reuse: "pictures" };
  line = /** @type {HTMLTextAreaElement} */ (byId("command"));
  linkTimer = 0;

  /** @param {Engine} engine @param {Catalogue} catalogue */
  constructor(engine, catalogue) {
    this.engine = engine;
    this.catalogue = catalogue;
    this.answer = new Answer(engine);
    this.examples = EXAMPLES.map(([title, line]) => {
      const question = new Question(catalogue, splitWords(line) ?? []);
      return { title, words: question.words, topic: question.topic, kind: kindOf(question) };
    });
    for (const { kind, words } of [...this.examples].reverse()) this.left.set(kind, words);
    this.question = new Question(catalogue, this.examples[0].words);
    this.kind = kindOf(this.question);
    this.form = this.newForm();
    this.listen();
    this.follow(location.hash);
  }

  listen() {
    const tabs = Object.values(KINDS).map((kind) =>
      button(kind.title, {}, () => this.go(this.left.get(kind) ?? [], kind)),
    );
    refill(byId("kinds"), tabs);
    for (const tab of byId("views").querySelectorAll("button")) {
      tab.addEventListener("click", () => {
        this.views[this.question.command.name] = /** @type {View} */ (tab.value);
        this.ask();
      });
    }
    addEventListener("hashchange", ({ newURL }) => this.follow(new URL(newURL).hash));
    this.line.addEventListener("input", () => this.read(this.line.value));
    byId("again").addEventListener("click", () => this.ask());
    byId("enlarge").addEventListener("click", () => {
      const isLarge = document.body.classList.toggle("enlarged");
      byId("enlarge").setAttribute("aria-pressed", String(isLarge));
    });
    byId("peek").addEventListener("click", () => byId("answer").scrollIntoView());
    copyOnClick(byId("copy-command"), () => this.line.value);
    copyOnClick(byId("copy-link"), () => this.link());
    acceptDrops((files) => this.take(files));
  }

  link() {
    return location.href.split("#")[0] + fragmentOf(this.question.words);
  }

  /** The entry's state is for the pictures. */
  showLink() {
    history.replaceState(this.answer.pictures.places, "", this.link());
  }

  /** Asks what a link says. @param {string} fragment */
  follow(fragment) {
    clearTimeout(this.linkTimer);
    const line = lineOf(fragment).trim() || joinWords(this.examples[0].words);
    this.answer.clear();
    this.line.value = line.slice(0, MOST_COMMAND_LENGTH);
    if (this.read(line)) this.showLine();
  }

  /** Asks a command as it was typed, if it can be read. @param {string} line */
  read(line) {
    const words = line.length > MOST_COMMAND_LENGTH ? undefined : commandWords(line);
    const fault = words === null ? OPEN_QUOTE : commandFault(words);
    this.line.setAttribute("aria-invalid", String(Boolean(fault)));
    if (fault || !words) {
      this.engine.stop();
      this.form.clearError();
      clearTimeout(this.linkTimer);
      this.answer.fail(fault);
      return false;
    }
    this.open(words);
    return true;
  }

  /** Moves to another question, with a way back. @param {string[]} words @param {Kind} [kind] */
  go(words, kind) {
    this.showLink();
    history.pushState(null, "", fragmentOf(words));
    this.answer.clear();
    this.open(words, kind);
    this.showLine();
    byId("text").scrollTo(0, 0);
  }

  /** @param {string[]} words @param {Kind} [kind] */
  open(words, kind) {
    const before = this.kind;
    this.question = new Question(this.catalogue, words);
    this.kind = kind ?? kindOf(this.question);
    if (this.kind !== before) this.answer.clear();
    const focused = document.activeElement?.id;
    this.form = this.newForm();
    if (focused) document.getElementById(focused)?.focus();
    this.ask();
  }

  newForm() {
    const { kind, catalogue, question } = this;
    const changed = () => {
      this.showLine();
      this.ask();
    };
    const form = new Form(catalogue, question, kind, changed, this.chooser(), this.dropZone());
    const examples = this.examples
      .filter((example) => example.kind === kind && example.title)
      .map(({ title, words }, i) => button(title, { id: `example-${i}` }, () => this.go(words)));
    byId("about").textContent = kind.about;
    refill(byId("form"), form.element);
    refill(byId("examples"), examples);
    for (const tab of byId("kinds").children) {
      tab.setAttribute("aria-current", String(tab.textContent === kind.title));
    }
    document.title = `${kind.title} · cachesim playground`;
    return form;
  }

  /** The menu of formulas, or of commands. */
  chooser() {
    const { kind, catalogue, question } = this;
    /** @param {Command} command @returns {[string, string]} */
    const choice = ({ name, summary }) => [name, `${name}: ${summary}`];
    if (kind === KINDS.formulas) {
      /** @type {[string, string][]} */
      const none = question.topic ? [] : [["", "Choose one"]];
      const topics = [...none, ...catalogue.topics.map(choice)];
      return menu("topic", "Formula", topics, question.topic?.name ?? "", (name) =>
        this.go(this.examples.find(({ topic }) => topic?.name === name)?.words ?? ["calc", name]),
      );
    }
    const commands = catalogue.commands.filter(({ name }) => kind.commands.includes(name));
    return (
      commands.length > 1 &&
      menu("task", "Task", commands.map(choice), question.command.name, (name) =>
        this.go(this.carryOver(name)),
      )
    );
  }

  /** The question's files, and such options as another command shares. @param {string} name */
  carryOver(name) {
    const other = new Question(this.catalogue, [name]);
    if (this.kind !== KINDS.trace) {
      return this.examples.find(({ words }) => words[0] === name)?.words ?? [name];
    }
    const kept = this.question.items.filter(({ option }) => !option || other.option(option.name));
    const needed = name === "sweep" ? ["--vary", "size=1K..64K"] : [];
    return [name, ...needed, ...kept.flatMap((item) => item.words)];
  }

  dropZone() {
    if (this.kind !== KINDS.trace && this.kind !== KINDS.more) return null;
    const input = el("input", { type: "file", id: "files", multiple: true, class: "unseen" });
    input.addEventListener("change", () => {
      this.take([...(input.files ?? [])]);
      input.value = ""; // so that a file can be chosen again once it is mended
    });
    const words = ["Drop a file here, or ", el("u", {}, "choose one")];
    return el("label", "drop full", input, words, el("small", {}, "plain or gzipped"));
  }

  /** A file that the command does not name yet becomes its trace, or its machine.
   * @param {File[]} files */
  take(files) {
    for (const file of files) this.engine.files.set(file.name, file);
    const named = this.question.items.map((item) => item.value);
    const names = files
      .map(({ name }) => (name.startsWith("-") ? `./${name}` : name))
      .filter((name) => !named.includes(name))
      // Each core has a file, in order, but a drop may list first the one that was held.
      .sort(new Intl.Collator("en", { numeric: true }).compare);
    if (!names.length) return this.ask();
    if (names.every((name) => name.endsWith(".litmus"))) return this.go(["litmus", ...names]);

    const takesFiles = ["diff", "convert", ...KINDS.trace.commands];
    const words = takesFiles.includes(this.question.command.name)
      ? this.question.words
      : (this.left.get(KINDS.trace) ?? []);
    const question = new Question(this.catalogue, words);
    const configs = names.filter((name) => /\.(ya?ml|json)$/.test(name));
    const traces = names.filter((name) => !configs.includes(name));
    const old = question.items.filter((item) =>
      item.isOperand ? traces.length : item.option?.name === "config" && configs.length,
    );
    const fresh = [...configs.flatMap((name) => ["-c", name]), ...traces];
    question.replaceAtEnd(old, question.parse(fresh));
    this.go(question.words);
  }

  showLine() {
    this.line.value = `cachesim ${joinWords(this.question.words)}`;
    this.line.removeAttribute("aria-invalid");
  }

  ask() {
    const { question } = this;
    const views = viewsOf(question);
    const view = this.views[question.command.name] ?? "text";
    this.left.set(this.kind, question.words);
    for (const tab of byId("views").querySelectorAll("button")) {
      tab.hidden = !views.includes(/** @type {View} */ (tab.value));
      tab.setAttribute("aria-pressed", String(tab.value === view));
    }
    clearTimeout(this.linkTimer);
    this.linkTimer = setTimeout(() => this.showLink(), LINK_DELAY_MS);
    this.answer.show(question, view, this.form);
  }
}

/** @param {string[] | undefined} words undefined if there were too many to read */
function commandFault(words) {
  if (!words || words.length > MOST_WORDS) {
    return `A command may have ${count(MOST_WORDS)} words and ${count(MOST_COMMAND_LENGTH)} characters. Put a longer sequence in a file.`;
  }
  if (words.some((word) => word.includes("\0"))) return "A command cannot hold a null character.";
  return /^(record|cc|scale|quiz|grade|csim)$/.test(words[0])
    ? `'cachesim ${words[0]}' needs the installed program.`
    : "";
}

async function start() {
  const licences = /** @type {HTMLDialogElement} */ (byId("licences"));
  byId("show-licences").addEventListener("click", () => licences.showModal());
  const engine = new Engine(await WebAssembly.compile(await unpack("program").arrayBuffer()));
  engine.files.set(SAMPLE_TRACE, await unpack("sample").blob());
  const catalogue = await engine.catalogue();
  byId("version").textContent = catalogue.version;
  new Playground(engine, catalogue);
  setTimeout(() => warmUp(engine.program), WARM_UP_DELAY_MS);
}

start().catch((fault) => {
  byId("about").textContent = "";
  byId("failure").textContent =
    `The simulator cannot start here (${fault}). Save this file, and open it in a browser from 2023 or later.`;
});

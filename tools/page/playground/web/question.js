// A command line, cut into arguments. A form edits them where they stand, so their order is kept,
// and so is whatever it has no field for.

class Question {
  /** @param {Catalogue} catalogue @param {string[]} words */
  constructor(catalogue, words) {
    const named = (/** @type {string} */ name) =>
      catalogue.commands.find((each) => each.name === name);
    this.command = named(words[0]) ?? /** @type {Command} */ (named("run"));
    this.topic = catalogue.topics.find((each) => words[0] === "calc" && each.name === words[1]);
    /** The command and its topic, as far as they were written. */
    this.head = words.slice(0, this.topic ? 2 : named(words[0]) ? 1 : 0);
    this.options = [...(this.topic?.options ?? []), ...this.command.options];
    this.items = this.parse(words.slice(this.head.length));
  }

  /** @param {string[]} words */
  parse(words) {
    /** @type {Argument[]} */
    const items = [];
    let isLater = false;
    for (let at = 0; at < words.length; at += items[items.length - 1].words.length) {
      isLater ||= words[at] === "--versus" || words[at] === "--";
      items.push({ ...this.argumentAt(words[at], words[at + 1]), isLater });
    }
    return items;
  }

  /** @param {string} word @param {string | undefined} next @returns {Argument} */
  argumentAt(word, next) {
    if (!/^-./.test(word)) return { words: [word], value: word, isOperand: true };
    const [, name, long, letter, short] = /^--([^=]*)(?:=([^]*))?|^-(.)([^]+)?/.exec(word) ?? [];
    const option = this.options.find((each) => each.name === name || each.letter === letter);
    const attached = long ?? short;
    if (option && Boolean(option.value) === (attached !== undefined)) {
      return { words: [word], option, value: attached };
    }
    // What follows an unknown option is most likely its value.
    const takesNext = next !== undefined && (option ? option.value : next[0] !== "-" && name);
    if (!takesNext) return { words: [word] };
    return { words: [word, next], option, value: next };
  }

  get words() {
    return [...this.head, ...this.items.flatMap((item) => item.words)];
  }

  /** @param {string} name */
  option(name) {
    return this.options.find((each) => each.name === name);
  }

  /** @param {string[]} names */
  has(...names) {
    return this.items.some(({ option }) => option && names.includes(option.name));
  }

  /** Puts `fresh` in the place of `old`, or else before any --versus.
   * @param {Argument[]} old @param {Argument[]} fresh */
  replace(old, fresh) {
    const gone = new Set(old);
    const found = this.items.findIndex((item) => gone.has(item) || item.isLater);
    const at = found < 0 ? this.items.length : found;
    const rest = this.items.slice(at).filter((item) => !gone.has(item));
    this.items = [...this.items.slice(0, at), ...fresh, ...rest];
  }

  /** @param {Argument[]} old @param {Argument[]} fresh */
  replaceAtEnd(old, fresh) {
    const gone = new Set(old);
    this.items = [...this.items.filter((item) => !gone.has(item)), ...fresh];
  }

  /** The words with these options added, and without those named.
   * @param {string[]} more @param {string[]} without */
  wordsWith(more, without = []) {
    const kept = this.items.filter(({ option }) => !option || !without.includes(option.name));
    return [...this.head, ...more, ...kept.flatMap((item) => item.words)];
  }
}

// The fields of a question. Each edits its own arguments, and "Other arguments" holds the rest.

const FIRST_QUANTITIES = 8;
const OPEN_QUOTE = "A quote is not closed.";

/** These choose how the answer is written, or need more than a browser has. */
const RARE_OPTIONS =
  /^(versus|json|csv|html|svg|output|full|list|jobs|slurm|shard.*|sbatch|merge|host)$/;

/** @typedef {{plan: FieldPlan, items: Argument[], box: HTMLElement,
 *   input: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement}} Field */

/** @param {string} id @param {string} label @param {[string, string][]} choices
 * @param {string} chosen @param {(value: string) => void} choose */
function menu(id, label, choices, chosen, choose) {
  const options = choices.map(([value, text]) =>
    el("option", { value, selected: value === chosen }, text),
  );
  const select = el("select", { id }, options);
  select.addEventListener("change", () => choose(select.value));
  return el("div", "field full", el("label", { for: id }, label), select);
}

class Form {
  /** @type {Field[]} */
  fields = [];
  error = el("p", { id: "error", class: "error", role: "alert" });

  /** @param {Catalogue} catalogue @param {Question} question @param {Kind} kind
   * @param {() => void} changed @param {Child[]} first what goes before the fields */
  constructor(catalogue, question, kind, changed, ...first) {
    this.catalogue = catalogue;
    this.question = question;
    this.changed = changed;
    /** What no field has taken. */
    this.rest = question.items;

    const shown = this.plansFor(kind).map((plan) => this.addField(plan));
    const others = unique(question.options.map(({ name }) => name)).filter(
      (name) => !RARE_OPTIONS.test(name) && !shown.some(({ plan }) => plan.name === name),
    );
    const isGiven = (/** @type {string} */ name) =>
      question.items.some(({ option, isLater }) => !isLater && option?.name === name);
    const add = (/** @type {string} */ name) => this.addField(this.planOf(name)).box;
    const written = unique(question.items.map(({ option }) => option?.name ?? ""));
    const given = written.filter((name) => others.includes(name) && isGiven(name));
    const boxes = [shown.map(({ box }) => box), given.map(add)];
    const unused = others.filter((name) => !isGiven(name));
    const rest = this.addRest();

    // Most questions never need these, so they are made when they are asked for.
    const more = el("div", "fields", !rest.items.length && rest.box);
    const fold = folded(question.topic ? "All quantities and options" : "All options", more);
    fold.addEventListener("toggle", () => more.append(...unused.map(add)), { once: true });
    if (question.topic) boxes.reverse();
    const fields = el("div", "fields", first, boxes, rest.items.length > 0 && rest.box);
    this.element = el("div", {}, fields, fold);
  }

  /** @param {string} name @returns {FieldPlan} */
  planOf(name) {
    const { help, otherwise } = /** @type {CommandOption} */ (this.question.option(name));
    return { name, label: this.question.topic ? name : `--${name}`, help, sample: otherwise ?? "" };
  }

  /** @param {Kind} kind @returns {FieldPlan[]} */
  plansFor(kind) {
    const { topic } = this.question;
    if (!topic) {
      return kind.fields.filter(({ name }) => /^operand/.test(name) || this.question.option(name));
    }
    const { options, variants } = topic;
    const isGiven = (/** @type {CommandOption} */ { name }) => this.question.has(name);
    const isLong = options.length > FIRST_QUANTITIES + 4;
    const first = !isLong
      ? options
      : options.some(isGiven)
        ? []
        : options.slice(0, FIRST_QUANTITIES);
    return [
      ...(variants.length ? [{ name: "operand", label: "Kind", choices: variants }] : []),
      ...first.map(({ name }) => this.planOf(name)),
    ];
  }

  /** @param {FieldPlan} plan */
  addField(plan) {
    const option = this.question.option(plan.name);
    const own = this.rest.filter(
      (item) => !item.isLater && (option ? item.option?.name === plan.name : item.isOperand),
    );
    const items = plan.name === "operands" ? own : own.slice(0, 1);
    const taken = new Set(items);
    this.rest = this.rest.filter((item) => !taken.has(item));
    const values = items.map((item) => item.value ?? "");
    const field = this.build(plan, items, plan.name === "operands" ? joinWords(values) : values[0]);
    field.input.addEventListener("input", () => {
      const fresh = this.argumentsOf(field);
      if (!fresh) return this.showErrorAt(field, OPEN_QUOTE);
      this.question.replace(field.items, fresh);
      field.items = fresh;
      this.changed();
    });
    return field;
  }

  addRest() {
    const help = "As on the command line, such as --versus --ways 2";
    const plan = { name: "rest", label: "Other arguments", help, rows: 1 };
    const field = this.build(plan, this.rest, joinWords(this.rest.flatMap((item) => item.words)));
    field.input.addEventListener("input", () => {
      const words = splitWords(field.input.value);
      if (!words) return this.showErrorAt(field, OPEN_QUOTE);
      const fresh = this.question.parse(words);
      this.question.replaceAtEnd(field.items, fresh);
      field.items = fresh;
      this.changed();
    });
    return field;
  }

  /** @param {Field} field @returns {Argument[] | undefined} */
  argumentsOf({ plan, input }) {
    const option = this.question.option(plan.name);
    const value = input.value.trim();
    /** @param {string} word */
    const operand = (word) => ({ words: [word], value: word, isOperand: true });
    if (plan.name === "operands") return splitWords(value)?.map(operand);
    if (!option) return value ? [operand(value)] : [];
    const name = option.letter ? `-${option.letter}` : `--${option.name}`;
    if (option.value) return value ? [{ words: [name, value], option, value }] : [];
    return /** @type {HTMLInputElement} */ (input).checked ? [{ words: [name], option }] : [];
  }

  /** @param {FieldPlan} plan @param {CommandOption | undefined} option */
  choicesOf(plan, option) {
    if (!option) return plan.choices ?? [];
    const spelled = option.value?.includes("|") && !/[A-Z]/.test(option.value);
    if (spelled) return option.value?.split("|") ?? [];
    return plan.choices ?? this.catalogue.choices[option.name] ?? option.choices;
  }

  /** @param {FieldPlan} plan @param {Argument[]} items */
  build(plan, items, value = "") {
    const option = this.question.option(plan.name);
    const id = `field-${this.fields.length}`;
    const choices = this.choicesOf(plan, option);
    const isFlag = option && !option.value;
    const common = { id, name: plan.name, "aria-describedby": plan.help && `${id}-help` };
    const typed = { ...common, ...AS_TYPED, placeholder: plan.sample && `e.g. ${plan.sample}` };
    // A list of values, or a file's name, needs typing; the choices are then only suggestions.
    const isClosed = !/^(ways|model|by|config)$/.test(plan.name) && option?.value !== "LIST";

    /** @type {Field["input"]} */
    let input;
    let list = null;
    if (isFlag) {
      input = el("input", { ...common, type: "checkbox", checked: items.length > 0 });
    } else if (choices.length && isClosed) {
      const all = unique(["", ...choices, value]);
      const options = all.map((each) => el("option", { value: each }, each || "(default)"));
      input = el("select", common, options);
    } else if (plan.rows || value.includes("\n")) {
      input = el("textarea", { ...typed, rows: plan.rows });
    } else {
      const options = choices.map((each) => el("option", { value: each }));
      list = choices.length > 0 && el("datalist", { id: `${id}-list` }, options);
      input = el("input", { ...typed, list: list && list.id });
    }
    if (!isFlag) input.value = value;

    const label = el("label", { for: id }, plan.label);
    const help = plan.help && el("small", { id: `${id}-help` }, plan.help);
    const full = isFlag || plan.isWide || input instanceof HTMLTextAreaElement || value.length > 16;
    const parts = isFlag ? [input, label, help] : [label, input, list, help];
    const box = el("div", classes({ field: true, flag: isFlag, full }), parts);
    const field = { plan, items, input, box };
    this.fields.push(field);
    return field;
  }

  /** The program names the option, the word or the file at fault before any other.
   * @param {string} message */
  fieldNamedIn(message) {
    /** @param {Argument} item */
    const placeOf = ({ words, option, value, isOperand }) => {
      const name = option ? `--${option.name}` : words[0];
      const signs = isOperand ? [`'${value}'`, `${value}:`] : [`'${name}'`, `${value}:`];
      const places = signs.map((sign) => message.indexOf(sign));
      if (option) places.push(message.search(new RegExp(`${name}(?![\\w-])`)));
      // Of two fields for one option, the one whose value is named too.
      const bonus = message.includes(`${name} ${value}`) ? 0.5 : 0;
      return Math.min(...places.filter((place) => place >= 0)) - bonus;
    };
    const places = this.fields.map(({ items }) => Math.min(...items.map(placeOf)));
    const first = Math.min(...places);
    if (first < Infinity) return this.fields[places.indexOf(first)];
    // A litmus test's errors are about its program, unless they say otherwise.
    return this.fields.find(({ plan }) => plan.name === "operand" && plan.rows);
  }

  /** @param {Field} field @param {string} message */
  showErrorAt({ input, box }, message) {
    if (box.nextSibling !== this.error) {
      this.clearError();
      box.after(this.error);
    }
    this.error.textContent = message;
    input.setAttribute("aria-invalid", "true");
    input.setAttribute("aria-errormessage", this.error.id);
    box.closest("details")?.setAttribute("open", "");
  }

  /** Gives the label of the field that now has the message, if one does. @param {string} message */
  showError(message) {
    const field = this.fieldNamedIn(message);
    if (field) this.showErrorAt(field, message);
    else this.clearError();
    return field?.plan.label;
  }

  /** Says what to fill in: a kind's first field is the one for its references. */
  askForInput() {
    const [{ plan }] = this.fields;
    this.clearError();
    return `Fill in “${plan.label}”${plan.name === "operands" ? ", or drop a trace on the page" : ""}.`;
  }

  clearError() {
    this.error.remove();
    for (const { input } of this.fields) input.removeAttribute("aria-invalid");
  }
}

/** A phone must not correct a command. */
const AS_TYPED = {
  autocomplete: "off",
  autocapitalize: "off",
  autocorrect: "off",
  spellcheck: "false",
};

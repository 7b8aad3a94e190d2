// The kinds of question, and the fields that each shows first. The catalogue has all the others.

const SAMPLE_TRACE = "traces/sample.txt";

/** @satisfies {Record<string, FieldPlan>} */
const FIELDS = {
  cache: { name: "cache", label: "Cache size", sample: "32KB" },
  line: { name: "line", label: "Line (block) size", sample: "64B" },
  lines: { name: "lines", label: "Number of lines" },
  ways: { name: "ways", label: "Ways", choices: ["direct", "2", "4", "8", "full"] },
  replacement: { name: "replacement", label: "Replacement" },
  unit: { name: "unit", label: "Address unit" },
  book: { name: "book", label: "Textbook" },
  protocol: { name: "protocol", label: "Protocol" },
  why: { name: "why", label: "Explain each step" },
  blank: { name: "blank", label: "Hide the answers, to practise" },
};

/** @satisfies {Record<string, Kind>} */
const KINDS = {
  split: {
    title: "Address",
    about: "Give what the question gives. The tag, the index and the rest follow.",
    commands: ["split"],
    fields: [
      { name: "operands", label: "Addresses", sample: "0x1A2B 300", isWide: true },
      { name: "memory", label: "Memory size" },
      { name: "address-bits", label: "Address bits" },
      { ...FIELDS.cache, sample: "" },
      { ...FIELDS.line, sample: "" },
      FIELDS.ways,
      FIELDS.unit,
      { name: "page", label: "Page size" },
      FIELDS.book,
    ],
  },
  sequence: {
    title: "Sequence",
    about: "Follow references through a cache, one at a time.",
    commands: ["steps"],
    fields: [
      { name: "seq", label: "References", rows: 2, help: "Such as 8, 12, 0 or R 0x40, W 0x80" },
      FIELDS.lines,
      FIELDS.ways,
      FIELDS.cache,
      FIELDS.line,
      FIELDS.replacement,
      FIELDS.unit,
      FIELDS.why,
      FIELDS.blank,
    ],
  },
  loop: {
    title: "Loop",
    about: "Count the misses of a loop in C.",
    commands: ["steps"],
    fields: [
      { name: "array", label: "Arrays", rows: 1, help: "Such as int a[8][8] at 0x100" },
      { name: "loop", label: "Loop", rows: 4, help: "With none, the arrays are read through." },
      FIELDS.cache,
      FIELDS.line,
      FIELDS.ways,
      FIELDS.replacement,
      FIELDS.blank,
    ],
  },
  coherence: {
    title: "Coherence",
    about: "Watch the states and the bus as processors share data.",
    commands: ["steps"],
    fields: [
      {
        name: "seq",
        label: "Reads and writes",
        rows: 2,
        help: "Such as R1 W2, or P1 R u, P3 W u=7",
      },
      FIELDS.protocol,
      FIELDS.book,
      { name: "init", label: "Initial values", sample: "u=5" },
      { name: "same-line", label: "In one line", sample: "x1,x2" },
      { name: "directory", label: "Use a directory" },
      FIELDS.why,
      FIELDS.blank,
    ],
  },
  litmus: {
    title: "Litmus",
    about: "List what a small program can do under each memory model.",
    commands: ["litmus"],
    fields: [
      {
        name: "operand",
        label: "Program",
        rows: 3,
        help: "Put || between threads. r1 and r2 are registers.",
      },
      { name: "outcome", label: "Can this happen?", sample: "r1=0, r2=0", isWide: true },
      { name: "model", label: "Models", sample: "sc,tso,pso" },
      { name: "init", label: "Initial values", sample: "x=1, y=2" },
      { name: "atomic", label: "Each statement is one step" },
    ],
  },
  formulas: {
    title: "Formulas",
    about: "Fill in what you know, and leave the unknown empty.",
    commands: ["calc"],
    fields: [],
  },
  trace: {
    title: "Trace",
    about: "Simulate a course's trace, or a recording. It stays on your computer.",
    commands: ["run", "sweep", "reuse", "info"],
    fields: [
      { name: "operands", label: "Traces", isWide: true },
      { name: "vary", label: "Vary", sample: "size=1K..64K" },
      { name: "vary", label: "And vary", sample: "ways=1,2,4" },
      { name: "config", label: "Machine" },
      FIELDS.protocol,
      FIELDS.cache,
      FIELDS.line,
      FIELDS.ways,
      FIELDS.replacement,
      { name: "classify", label: "Say why each miss happened" },
      { name: "sharing", label: "Find false sharing in a recording" },
    ],
  },
  more: {
    title: "More",
    about: "The other commands that work in a browser.",
    commands: ["infer", "verify", "diff", "convert", "config"],
    fields: [{ name: "operands", label: "Names or files", isWide: true }],
  },
};

/** @param {Question} question @returns {Kind} */
function kindOf(question) {
  const name = question.command.name;
  if (name !== "steps") {
    return Object.values(KINDS).find((kind) => kind.commands.includes(name)) ?? KINDS.more;
  }
  if (question.has("array", "loop")) return KINDS.loop;
  const namesProcessors = question.items.some(
    ({ option, value = "" }) => option?.name === "seq" && /\bP\d+ /.test(value),
  );
  return namesProcessors || question.has("protocol", "cores", "directory", "home")
    ? KINDS.coherence
    : KINDS.sequence;
}

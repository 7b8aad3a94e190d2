// The pages of `cachesim sweep` and `cachesim reuse`: charts, and what their figures depend on.

/** Keys that say nothing when they have these values. @type {Record<string, unknown>} */
const UNREMARKABLE = {
  holds: "all",
  pages: "all",
  shared: false,
  read_through: true,
  inclusion: "non-inclusive",
  victim: 0,
  prefetch: "none",
  "streams.count": 0,
  "streams.depth": 0,
  banks: 1,
  huge_page: 0,
  flush_at_sync: false,
};

/** "size 32 KiB", as the config names its keys. @param {Settings} part @returns {string[]} */
function settingsOf(part, prefix = "") {
  return Object.entries(part).flatMap(([name, value]) => {
    const key = prefix + name;
    if (Array.isArray(value)) return value.length ? [`${key} ${JSON.stringify(value)}`] : [];
    if (typeof value === "object") return settingsOf(value ?? {}, `${key}.`);
    const isIdle =
      (key === "sector" && value === part.line) || (key === "interleave" && part.banks === 1);
    if (isIdle || ["name", "level", "version"].includes(key) || UNREMARKABLE[key] === value)
      return [];
    const isSize = /^(size|line|sector|word|page|huge_page|interleave)$/.test(key);
    return [`${key} ${isSize && typeof value === "number" ? size(value) : value}`];
  });
}

/** @param {FixedMachine} config */
function fixedMachine({ caches = [], virtual, coherence, ...config }) {
  const { memory, conventions, ...rest } = config;
  const { tlbs = [], ...paging } = virtual ?? {};
  /** @type {[string, Settings | undefined][]} */
  const parts = [
    ["machine", rest],
    ...[...caches, ...tlbs].map((part) => /** @type {[string, Settings]} */ ([part.name, part])),
    ["virtual", paging],
    ["memory", memory],
    ["coherence", rest.cores === 1 ? undefined : coherence],
    ["conventions", conventions],
  ];
  const rows = parts.map(([name, part]) => [name, settingsOf(part ?? {}).join(", ")]);
  return definitions(rows.filter(([, text]) => text));
}

/** @param {SweepPage} page */
function sweepPage(page) {
  const skipped = page.skipped_count ? `; ${count(page.skipped_count)} skipped` : "";
  const machines = page.fixed.map(({ name, config }) => [
    name && el("h3", {}, name),
    fixedMachine(config),
  ]);
  return {
    title: `Sweep of ${page.varied.join(", ") || "one machine"}`,
    body: [
      noteList([...someOf(page.extents, 8), ...page.notes]),
      page.left_out &&
        el("p", "advice", "A measure has at most 12 charts, so some runs are not drawn."),
      section("fixed", "What stays fixed", machines),
      section(
        "charts",
        "Charts",
        hint(`${counted(page.run_count, "run")}${skipped}. Point at a chart for its numbers.`),
        chartFigures(page),
      ),
      page.skipped.length > 0 && section("skipped", "Skipped", noteList(page.skipped)),
    ],
  };
}

/** @param {ReusePage} page */
function reusePage(page) {
  return {
    title: `Reuse in ${traceNames(page)}`,
    body: [
      headline([
        ["references", count(page.references)],
        [`different lines of ${size(page.line)}`, count(page.lines)],
        ["footprint", size(page.lines * page.line)],
      ]),
      noteList([
        page.limited
          ? `the trace was read up to the limit of ${counted(page.references + page.skipped, "reference")}`
          : "",
        page.skipped
          ? `skipped ${counted(page.skipped, "reference")}, since the cache holds only ${page.holds}`
          : "",
        ...page.notes.split("\n"),
      ]),
      hint(
        `The cache is fully associative and LRU, has lines of ${size(page.line)}, and starts empty. `,
        "An access hits in one of n lines if its reuse distance is below n.",
      ),
      traceFacts(page),
      chartFigures(page),
    ],
  };
}

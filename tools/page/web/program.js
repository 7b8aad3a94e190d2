// A recorded program: its source with counts beside each line, its variables, and contended lines.

const MOST_ROWS_LISTED = 12;
const MOST_THREADS_DRAWN = 16;

/** @param {string} place such as "sum.c:14" */
const anchorOf = (place) => `at-${place}`;

/** @param {Program} program @param {string} place @returns {string | undefined} */
function codeAt(program, place) {
  const [, file, line] = /^(.*):(\d+)$/s.exec(place) ?? [];
  return program.sources?.find((source) => source.file === file)?.lines[line];
}

/** @param {Program} program @param {string} place */
function placeLink(program, place) {
  const isShown = codeAt(program, place) !== undefined;
  return isShown ? el("a", { href: `#${encodeURIComponent(anchorOf(place))}` }, place) : place;
}

/** The first column ranks the rows, and has a bar.
 * @param {Column[]} columns @param {Blame[]} rows */
function blameCells(columns, rows) {
  const most = largest(rows.map(columns[0].of));
  const used = columns.filter((column, i) => i === 0 || rows.some(column.of));
  return {
    headings: used.map((column) => column.heading),
    /** @param {Blame | undefined} row */
    cells: (row) =>
      used.map((column, i) => {
        if (!row) return "";
        const value = column.of(row);
        const share = i === 0 && value ? Math.max((100 * value) / most, 1) : 0;
        return el(
          "span",
          { class: i ? null : "measured", style: `--share: ${share}%` },
          value ? count(value) : "·",
        );
      }),
  };
}

/** @param {string} heading @param {Blame[]} rows @param {number} total
 * @param {Column[]} columns @param {(row: Blame) => Child} label */
function blameTable(heading, rows, total, columns, label) {
  const { headings, cells } = blameCells(columns, rows);
  /** @param {Blame} row */
  const costOf = (row) => sum(columns.map((column) => (column.isCost ? column.of(row) : 0)));
  const busy = rows.filter((row) => columns.some((column) => column.of(row)));
  const worst = busy.sort((a, b) => costOf(b) - costOf(a)).slice(0, MOST_ROWS_LISTED);
  const isAll = worst.length === busy.length && rows.length === total;
  return [
    table(
      [heading, ...headings],
      worst.map((row) => [label(row), ...cells(row)]),
    ),
    !isAll && hint(`The worst ${worst.length} of ${count(total)}; --by ${heading} lists the rest.`),
  ];
}

/** @param {Source} source @param {Blame[]} rows @param {Column[]} columns */
function sourceListing({ file, lines, line_count }, rows, columns) {
  const byPlace = new Map(rows.map((row) => [row.name, row]));
  const { headings, cells } = blameCells(columns, rows);
  const costs = columns
    .filter((column) => column.isCost)
    .map(({ of }) => ({ of, most: largest(rows.map(of)) }));
  const gap = () => el("tr", "gap", el("td", { colspan: headings.length + 1 }, "⋮"), el("td"));
  const numbers = Object.keys(lines).map(Number);
  const body = numbers.map((number, i) => {
    const place = `${file}:${number}`;
    const row = byPlace.get(place);
    const isBusy = row && columns.some((column) => column.of(row));
    const hot = row && costs.some(({ of, most }) => most > 0 && of(row) >= most / 4);
    return [
      number > (numbers[i - 1] ?? 0) + 1 && gap(),
      el(
        "tr",
        { id: anchorOf(place), class: classes({ hot }) },
        cells(isBusy ? row : undefined).map((cell, n) => el("td", n ? "extra" : "", cell)),
        el("th", { scope: "row" }, String(number)),
        el("td", "code", lines[number]),
      ),
      i === numbers.length - 1 && number < line_count && gap(),
    ];
  });
  const head = el(
    "tr",
    {},
    headings.map((name, n) => el("th", n ? "extra" : "", name)),
    el("th", {}, "line"),
    el("th", "code", file),
  );
  return scroller(el("table", "numbers source", el("thead", {}, head), el("tbody", {}, body)));
}

/** A long name is shortened, and shows in full under the pointer.
 * @param {string} name @param {string | undefined} label */
const shortName = (name, label) => el("code", { title: label ? name : null }, label ?? name);

/** Only a recording by Valgrind has these. @param {Program} program @param {Column[]} columns */
function codeSections({ by_function, by_library, function_count = 0, library_count = 0 }, columns) {
  return (
    by_function &&
    by_library && [
      section(
        "functions",
        "By function",
        blameTable("function", by_function, function_count, columns, (row) => [
          shortName(row.name, row.label),
          !row.name.startsWith("(no ") && el("small", "where", " ", row.library),
        ]),
      ),
      section(
        "libraries",
        "By library",
        blameTable("library", by_library, library_count, columns, ({ name }) =>
          el("code", {}, name),
        ),
      ),
    ]
  );
}

/** @param {Program} program @param {Column[]} columns @param {number} beside how many fit by the code */
function programSections(program, columns, beside) {
  const { by_source, by_variable, sources } = program;
  return (
    by_source &&
    by_variable && [
      section(
        "variables",
        "By variable",
        blameTable("variable", by_variable, program.variable_count, columns, (row) => [
          shortName(row.name, row.label),
          el(
            "small",
            "where",
            " ",
            row.storage,
            row.declared && [", ", placeLink(program, row.declared)],
          ),
        ]),
      ),
      section(
        "source",
        "By line of source",
        blameTable("source", by_source, program.source_count, columns, (row) => [
          row.library && row.name.includes("/") && codeAt(program, row.name) === undefined
            ? el("span", { title: row.name }, row.name.replace(/.*\//, ""))
            : placeLink(program, row.name),
          row.library &&
            row.function &&
            el("small", "where", " ", shortName(row.function, row.label)),
        ]),
        by_source.length < (program.listed_count ?? program.source_count) &&
          hint(`Only the worst ${count(by_source.length)} lines have their counts beside them.`),
        sources.length > 0 &&
          by_source.some(({ name }) => /:\d+$/.test(name) && codeAt(program, name) === undefined) &&
          hint("Some lines are not listed: the trace lacks their text, or the page lacks room."),
        sources.map((source) => sourceListing(source, by_source, columns.slice(0, beside))),
        sources.length === 0 &&
          hint(
            program.by_library
              ? "The trace holds no source text; for that, record a program that you built with -g."
              : "The trace holds no source text; a recording keeps only files of up to 1 MiB.",
          ),
      ),
    ]
  );
}

/** A cell for each byte, or for each 64th of a long line. @param {RunPage} page @param {Contended} line */
function contendedLine(page, line) {
  const cells = Math.min(page.sharing_line, 64);
  const grain = page.sharing_line / cells;
  /** @param {number[][]} ranges @param {number} cell */
  const covers = (ranges, cell) =>
    ranges.some(([first, last]) => first <= cell * grain && cell * grain <= last);
  /** @param {string} label @param {Child} bytes @param {string} kind */
  const row = (label, bytes, kind) =>
    el(
      "div",
      `bytes ${kind}`,
      el("span", "owner", label),
      el("div", { style: `--cells: ${cells}` }, bytes),
    );
  const rows = line.threads.slice(0, MOST_THREADS_DRAWN).map(({ thread, read, written }) => {
    const bytes = upTo(cells).map((cell) => {
      if (covers(written, cell)) return el("span", "written", "W");
      return covers(read, cell) ? el("span", "read", "r") : el("span");
    });
    return row(`thread ${thread}`, bytes, `s${thread % 8}`);
  });
  const ruler = upTo(cells).map((cell) => el("span", {}, cell % 8 === 0 && String(cell * grain)));
  const [falsely, truly] = ["false", "true"].map(
    (kind) => line[`${kind}_sharing`] + line[`${kind}_sharing_upgrades`],
  );
  const more = line.threads.length - rows.length;
  return el(
    "figure",
    "contended",
    el("h3", {}, el("code", {}, line.variables.join(", ") || "line"), ` at ${line.line}`),
    hint(
      `${count(falsely)} false and ${count(truly)} true sharing misses and upgrades`,
      line.sources.map((place, i) => [i ? ", " : ", at ", placeLink(page, place)]),
    ),
    row("byte", ruler, "ruler"),
    rows,
    more > 0 && hint(`and ${counted(more, "more thread")}`),
  );
}

/** @param {RunPage} page */
function sharingSection(page) {
  const sentences = page.sharing_verdict
    .replace(/^Sharing +/, "")
    .split("\n")
    .filter(Boolean);
  const lines = page.sharing.map((line) => contendedLine(page, line));
  return section(
    "sharing",
    "Contended lines",
    sentences.map((sentence, i) => el("p", i ? "advice" : "", withNames(sentence))),
    lines.slice(0, 3),
    lines.length > 0 &&
      hint(
        "Filled (W): written. Underlined (r): only read. Both count from when the line was first taken from a core.",
      ),
    lines.length > 3 && folded(`The next ${counted(lines.length - 3, "line")}`, lines.slice(3)),
  );
}

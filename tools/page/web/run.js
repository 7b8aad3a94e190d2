// The page of a run on a CPU.

/** @type {Record<string, string>} */
const MISS_MEANINGS = {
  compulsory: "the cache had never seen the line",
  capacity: "a fully associative cache of this size would miss too",
  conflict: "a fully associative cache would hit",
  true_sharing: "another core wrote the bytes that are wanted",
  false_sharing: "another core wrote only other bytes of the line",
};
const MISS_KINDS = Object.keys(MISS_MEANINGS);

/** @param {RunPage} page */
const kindsIn = (page) => MISS_KINDS.slice(0, page.config.cores > 1 ? 5 : 3);

/** @param {string} key */
const inWords = (key) => key.replace("_", " ");

/** @param {string[]} lines */
const figureLines = (lines) => lines.map((line) => el("div", "figure", line));

/** @param {CacheConfig} cache @param {Counts} counts */
function cacheWithCounts(cache, counts) {
  const accesses = counts.hits + counts.misses;
  const others = [
    ["writebacks", "write-back"],
    ["invalidations", "invalidation"],
  ]
    .filter(([key]) => counts[key])
    .map(([key, name]) => counted(counts[key], name));
  return unit(
    "cache",
    cache.name,
    geometryOf(cache),
    el("div", "rate", el("b", {}, percent(counts.misses, accesses)), " miss"),
    el("div", { class: "meter", style: `--share: ${(100 * counts.misses) / (accesses || 1)}%` }),
    figureLines([counted(counts.hits, "hit"), counted(counts.misses, "miss", "misses"), ...others]),
  );
}

/** @param {Counts} memory */
function memoryWithCounts(memory) {
  return unit(
    "memory",
    "Memory",
    "",
    figureLines([
      `${counted(memory.reads, "read")}, ${size(memory.bytes_read)}`,
      `${counted(memory.writes, "write")}, ${size(memory.bytes_written)}`,
    ]),
  );
}

/** Many cores are drawn as one, with their counts summed. @param {RunPage} page */
function machineWithCounts(page) {
  const { cores, caches } = page.config;
  const isSummed = cores > MOST_CORES_DRAWN;
  const protocol = page.protocol || "no protocol";
  const traffic = page.directory
    ? `${counted(page.directory.messages, "message")}, ${size(page.directory.bytes)}`
    : `${counted(page.bus?.transactions ?? 0, "transaction")}, ${size(page.bus?.bytes ?? 0)}`;
  return machineOutline(page, {
    cores: upTo(isSummed ? 1 : cores),
    core: (core) =>
      unit(
        "processor",
        isSummed ? `${cores} cores, summed` : `Core ${core}`,
        "",
        figureLines([
          counted(isSummed ? page.references : page.cores[core].references, "reference"),
        ]),
      ),
    cache: (index, core) => {
      const counts = page.caches[caches[index].name];
      return cacheWithCounts(
        caches[index],
        core === null || isSummed ? counts : counts.cores[core],
      );
    },
    link:
      (cores > 1 || page.directory) &&
      el(
        "div",
        "link",
        el("b", {}, `${page.directory ? "Directory" : "Bus"}, ${protocol}`),
        el("span", {}, traffic),
      ),
    memory: memoryWithCounts(page.memory),
  });
}

/** @param {RunPage} page @param {string} name */
function missKinds(page, name) {
  const counts = page.caches[name];
  const rows = kindsIn(page).map((kind) => [
    inWords(kind),
    el(
      "span",
      { class: "measured long", style: `--share: ${(100 * counts[kind]) / counts.misses}%` },
      count(counts[kind]),
    ),
    percent(counts[kind], counts.misses),
  ]);
  return el("figure", { "data-cache": name }, table([name, "misses", "share"], rows));
}

/** @param {RunPage} page @param {string} name */
function cacheOverTime(page, name) {
  const chart = page.charts.find(({ cache }) => cache === name);
  const heat = page.timeline.heat.find(({ cache }) => cache === name);
  const hasMisses = page.caches[name].misses > 0;
  return [
    el("div", "columns", chart && chartFigure(chart), hasMisses && heat && heatMap(page, heat)),
    hasMisses && !(chart && heat) && hint(`The page has no room for all the pictures of ${name}.`),
  ];
}

/** @param {object} row */
const missesIn = (row) => /** @type {{ misses_in: Counts }} */ (row).misses_in;

/** @param {RunPage} page */
const tlbsUsed = (page) =>
  Object.entries(page.virtual?.tlbs ?? {}).filter(([, { hits, misses }]) => hits + misses > 0);

/** @param {RunPage} page */
function translationSection(page) {
  const paging = page.virtual;
  if (!paging) return null;
  /** @type {(name: string, hits: number, misses: number) => Child[]} */
  const row = (name, hits, misses) => [
    name,
    count(hits + misses),
    count(hits),
    count(misses),
    percent(misses, hits + misses),
  ];
  return section(
    "translation",
    "Translation",
    table(
      ["asked", "look-ups", "hits", "misses", "miss rate"],
      [
        ...tlbsUsed(page).map(([name, { hits, misses }]) => row(name, hits, misses)),
        row("page table", paging.page_hits, paging.page_faults),
      ],
    ),
    hint(
      "A miss in the page table is a fault. ",
      paging.page_evictions > 0 &&
        `${counted(paging.page_evictions, "page")} left memory, of which ` +
          `${count(paging.page_writes)} had to be written.`,
    ),
  );
}

/** @param {RunPage} page */
function runPage(page) {
  const names = page.config.caches.map((cache) => cache.name);
  const missed = names.filter((name) => page.caches[name].misses > 0);
  /** @type {[string, string][]} */
  const rates = [...Object.entries(page.caches), ...tlbsUsed(page)]
    .filter(([, { misses }]) => misses > 0)
    .map(([name, { hits, misses }]) => [`${name} miss rate`, percent(misses, hits + misses)]);
  const counts = page.by_library
    ? ["data_misses", "fetch_misses", "reads", "writes", "fetches"]
    : ["misses", "reads", "writes"];
  /** @param {string} key */
  const total = (key) => sum((page.by_library ?? []).map((row) => row[key]));
  /** A few fetch misses do not make a line hot. @param {string} key */
  const isSlight = (key) => 20 * total(key) < total("misses");
  /** @type {Column[]} */
  const columns = [...counts, ...MISS_KINDS].map((key) => ({
    heading: inWords(key),
    isCost: key.endsWith("misses") && !isSlight(key),
    of: (row) => row[key],
  }));
  for (const [name] of tlbsUsed(page)) {
    columns.push({ heading: `${name} misses`, of: (row) => missesIn(row)[name] });
  }
  return {
    title: `Run of ${traceNames(page)}`,
    body: [
      findingsSection(page),
      headline([
        ["references", count(page.references)],
        ...rates,
        ["cycles per reference (a model)", page.amat.toFixed(2)],
      ]),
      noteList([
        page.warmup ? `counts start after a warm-up of ${counted(page.warmup, "reference")}` : "",
        page.limited ? "the run stopped at the limit" : "",
        ...page.notes.split("\n"),
        ...(page.check?.first ?? []).map(({ message }) => `check failed: ${message}`),
      ]),
      section(
        "machine",
        "The machine",
        machineWithCounts(page),
        folded("The machine in full", scroller(el("pre", {}, page.about))),
        traceFacts(page),
      ),
      translationSection(page),
      missed.length > 0 &&
        section(
          "kinds",
          "Kinds of miss",
          el(
            "div",
            "abreast",
            missed.map((name) => missKinds(page, name)),
          ),
          hint(
            kindsIn(page).map((kind) => [el("b", {}, inWords(kind)), `: ${MISS_MEANINGS[kind]}. `]),
          ),
        ),
      section(
        "time",
        "Over time",
        names.map((name) => cacheOverTime(page, name)),
      ),
      page.config.cores > 1 && [trafficSection(page), sharingSection(page)],
      codeSections(page, columns),
      programSections(page, columns, page.by_library ? 4 : 3),
    ],
  };
}

/** @param {Page} page */
function traceFacts(page) {
  const facts = (page.traces ?? []).flatMap((trace) => trace.facts ?? []);
  return (
    facts.length > 0 &&
    folded(
      "How the trace was recorded",
      noteList(facts.map(({ key, value }) => `${key}: ${value}`)),
    )
  );
}

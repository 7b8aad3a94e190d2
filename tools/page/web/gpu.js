// The page of a run on a GPU.

const MOST_LAUNCHES_LISTED = 20;
const REQUESTS_UNFOLDED = 4;
const MOST_REQUESTS_DRAWN = 40;

/** The sum of the counters whose names match. @param {RegExp} pattern */
const totalOf = (pattern) => (/** @type {Counts} */ counts) =>
  sum(Object.keys(counts).map((key) => (pattern.test(key) ? counts[key] : 0)));

/** @type {Column[]} */
const GPU_COLUMNS = [
  { heading: "sectors", isCost: true, of: totalOf(/^(global|local)_.*_sectors$/) },
  { heading: "global requests", of: totalOf(/^(global|local)_.*_requests$/) },
  { heading: "bank conflicts", isCost: true, of: totalOf(/^shared_.*_conflicts$/) },
  { heading: "shared requests", of: totalOf(/^shared_.*_requests$/) },
  { heading: "divergent branches", of: (counts) => counts.divergent_branches },
];

/** @param {GpuPage} page */
function launchTable(page) {
  /** @param {number[]} sides */
  const shown = (sides) => sides.join("×").replace(/(×1)+$/, "");
  const columns = GPU_COLUMNS.filter((column) => page.kernels.some(column.of));
  const rows = page.kernels
    .slice(0, MOST_LAUNCHES_LISTED)
    .map((kernel) => [
      [el("code", {}, kernel.name), kernel.partial && " (partial)", kernel.sampled && " (sampled)"],
      shown(kernel.grid),
      shown(kernel.block),
      count(Math.round(kernel.estimated_ns)),
      kernel.limited_by,
      `${kernel.occupancy_is_upper_bound ? "≤ " : ""}${Math.round(100 * kernel.occupancy)}%`,
      percent(kernel.global_load_bytes, kernel.global_load_bytes_moved),
      percent(kernel.global_store_bytes, kernel.global_store_bytes_moved),
      ...columns.map((column) => count(column.of(kernel))),
    ]);
  const headings = [
    "kernel",
    "grid",
    "block",
    "estimated ns",
    "limited by",
    "occupancy",
    "load efficiency",
    "store efficiency",
  ];
  return [
    table([...headings, ...columns.map((column) => column.heading)], rows),
    rows.length < page.launch_count &&
      hint(`The first ${rows.length} of ${count(page.launch_count)} launches.`),
  ];
}

/** 1 is the least that a request of so many bytes can cost. @param {Sample} sample */
function wasteOf(sample) {
  const bytes = bytesUsed(sample);
  return sample.sectors === undefined
    ? (sample.passes ?? 0) / Math.ceil(bytes / 128)
    : sample.sectors / Math.ceil(bytes / 32);
}

/** Accesses whose lanes fall alike share a picture, and the most wasteful come first.
 * @param {GpuPage} page */
function requestFigures(page) {
  /** @type {Map<string, Sample[]>} */
  const alike = new Map();
  for (const sample of (page.by_source ?? []).flatMap(({ samples = [] }) => samples)) {
    const key = shapeOf(sample);
    alike.set(key, [...(alike.get(key) ?? []), sample]);
  }
  const figures = [...alike.values()]
    .sort((a, b) => wasteOf(b[0]) - wasteOf(a[0]))
    .slice(0, MOST_REQUESTS_DRAWN)
    .map((samples) => warpFigure(page, samples));
  const rest = figures.slice(REQUESTS_UNFOLDED);
  return [
    hint(
      "The most wasteful request of each access in the source, worst first. Accesses whose lanes fall alike share a picture.",
    ),
    figures.slice(0, REQUESTS_UNFOLDED),
    rest.length > 0 && folded(`The next ${counted(rest.length, "picture")}`, rest),
    figures.length < alike.size &&
      hint(`The worst ${figures.length} of ${count(alike.size)} pictures.`),
  ];
}

/** @param {GpuPage} page */
function gpuPage(page) {
  const { caches, cores, gpu } = page.config;
  const machine = machineOutline(page, {
    cores: [0],
    core: () => unit("processor", `${counted(cores, "SM")}, summed`, ""),
    cache: (index) => cacheWithCounts(caches[index], page.caches[caches[index].name]),
    link: null,
    memory: memoryWithCounts(page.memory),
  });
  const roofline = [
    chartFigures(page),
    hint(
      page.charts[0].series.length > 1
        ? "Each kernel is drawn on the roof, at the most that its intensity allows."
        : "No kernel here does floating-point work on global memory, so the roof is bare.",
    ),
  ];
  return {
    title: `Run of ${traceNames(page)} on ${gpu.name}`,
    body: [
      findingsSection(page),
      noteList(page.notes.split("\n")),
      section("launches", "Launches", launchTable(page), traceFacts(page)),
      section("warps", "Where a warp’s lanes go", requestFigures(page)),
      el(
        "div",
        "columns",
        section("roofline", "Roofline", roofline),
        section("machine", "Caches (modelled)", machine),
      ),
      programSections(page, GPU_COLUMNS, 3),
    ],
  };
}

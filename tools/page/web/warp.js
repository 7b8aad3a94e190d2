// One request of one warp: its lanes, and the sectors or banks that they land in.

const WARP = { lanes: 32, sector: 32n, word: 4n, cell: 30, margin: 2 };
const MOST_ACCESSES_NAMED = 8;

/** @param {Sample} sample */
function activeLanes(sample) {
  return sample.addresses.flatMap((text, lane) =>
    text === null ? [] : [{ lane, address: BigInt(text) }],
  );
}

/** @param {bigint[]} values */
const distinct = (values) => [...new Set(values)].sort((a, b) => (a < b ? -1 : 1));

/** Lanes that want one address count once. @param {Sample} sample */
const bytesUsed = (sample) =>
  distinct(activeLanes(sample).map(({ address }) => address)).length * sample.size;

/** Equal for two requests that look the same, wherever their arrays are. @param {Sample} sample */
function shapeOf(sample) {
  const { space, size, sectors, passes } = sample;
  const lanes = activeLanes(sample);
  const [lowest] = distinct(lanes.map(({ address }) => address));
  const start = lowest - (lowest % (space === "shared" ? 32n * WARP.word : WARP.sector));
  const isDrawn = space === "global" || space === "shared";
  const places = isDrawn ? lanes.map(({ lane, address }) => `${lane}:${address - start}`) : [];
  return [space, size, sectors, passes, places].join();
}

/** @param {Sample} sample @param {number} height @param {Child[]} children */
function laneDrawing(sample, height, ...children) {
  const { cell, margin } = WARP;
  const lanes = sample.addresses.map((address, lane) =>
    shape(
      "g",
      classes({ lane: true, idle: address === null }),
      shape("title", {}, `lane ${lane}: ${address ?? "idle"}`),
      shape("rect", { x: lane * cell + 2, y: 0, width: cell - 4, height: 22, rx: 4 }),
      shape("text", { x: (lane + 0.5) * cell, y: 16 }, address === null ? "–" : String(lane)),
    ),
  );
  const viewBox = `${-margin} ${-margin} ${WARP.lanes * cell + 2 * margin} ${height + 2 * margin}`;
  return scroller(
    shape(
      "svg",
      { class: "warp", viewBox, role: "img", "aria-label": "The lanes of a warp" },
      children,
      lanes,
    ),
  );
}

/** @param {number} lane @param {number} x @param {number} y */
function wire(lane, x, y) {
  const from = (lane + 0.5) * WARP.cell;
  return shape("path", { class: "wire", d: `M${from} 22C${from} ${y - 20} ${x} 42 ${x} ${y}` });
}

/** @param {Sample} sample */
function sectorDrawing(sample) {
  const lanes = activeLanes(sample);
  const ends = lanes.flatMap(({ address }) => [address, address + BigInt(sample.size - 1)]);
  const sectors = distinct(ends.map((address) => address / WARP.sector));
  const pitch = Math.min((WARP.lanes * WARP.cell) / sectors.length, 8 * WARP.cell);
  const width = pitch - 6;
  /** @param {bigint} address */
  const xOf = (address) =>
    sectors.indexOf(address / WARP.sector) * pitch +
    3 +
    (Number(address % WARP.sector) / 32) * width;
  const used = (sample.size / 32) * width;
  const boxes = sectors.map((sector, i) => {
    const isApart = i > 0 && sector - sectors[i - 1] > 1n;
    return shape(
      "g",
      "sector",
      shape("title", {}, `sector at 0x${(sector * WARP.sector).toString(16)}`),
      shape("rect", { x: i * pitch + 3, y: 76, width, height: 26 }),
      isApart && shape("path", { class: "break", d: `M${i * pitch + 2} 72l-4 34` }),
      shape(
        "text",
        { x: (i + 0.5) * pitch, y: 119 },
        pitch > 80 ? `sector ${i + 1}` : String(i + 1),
      ),
    );
  });
  const bytes = bytesUsed(sample);
  return [
    laneDrawing(
      sample,
      124,
      boxes,
      lanes.map(({ lane, address }) => [
        wire(lane, xOf(address) + used / 2, 76),
        shape("rect", { class: "used", x: xOf(address), y: 76, width: used, height: 26 }),
      ]),
    ),
    hint(
      `Lanes above, 32-byte sectors below. The ${bytes} bytes that they use are filled in: ${percent(bytes, 32 * sectors.length)} of these sectors.`,
      sectors.length > 1 &&
        sectors[sectors.length - 1] - sectors[0] >= sectors.length &&
        " A slash is a gap in memory.",
    ),
  ];
}

/** Lanes that want one word share a block; different words in a bank pile up. @param {Sample} sample */
function bankDrawing(sample) {
  const { cell } = WARP;
  const lanes = activeLanes(sample).map(({ lane, address }) => ({
    lane,
    word: address / WARP.word,
  }));
  const span = Math.max(sample.size / 4, 1);
  const words = distinct(lanes.flatMap(({ word }) => upTo(span).map((i) => word + BigInt(i))));
  const piles = upTo(32).map((bank) => words.filter((word) => word % 32n === BigInt(bank)));
  const depth = largest(piles.map((pile) => pile.length));
  const step = Math.min(16, 160 / depth);
  const banks = piles.map((pile, bank) =>
    shape(
      "g",
      classes({ bank: true, crowded: pile.length > 1 }),
      shape("rect", { x: bank * cell + 2, y: 76, width: cell - 4, height: 22 }),
      shape("text", { x: (bank + 0.5) * cell, y: 92 }, String(bank)),
      pile.map((_, i) =>
        shape("rect", {
          class: "used",
          x: bank * cell + 2,
          y: 101 + i * step,
          width: cell - 4,
          height: step - 1,
        }),
      ),
      pile.length > 1 &&
        shape("text", { x: (bank + 0.5) * cell, y: 115 + pile.length * step }, `×${pile.length}`),
    ),
  );
  return [
    laneDrawing(
      sample,
      120 + depth * step,
      lanes.map(({ lane, word }) => wire(lane, (Number(word % 32n) + 0.5) * cell, 76)),
      banks,
    ),
    hint(
      "Lanes above, banks below, with a block for each different word. A bank gives one word in a pass.",
      span > 1 &&
        ` Accesses this wide are served ${32 / span} lanes at a time, so ${span} passes are the least for a whole warp.`,
    ),
  ];
}

/** Each access once, with the kernels that made it. @param {Program} program @param {Sample[]} samples */
function accessList(program, samples) {
  /** @type {Map<string, Sample[]>} */
  const accesses = new Map();
  for (const sample of samples) {
    const key = JSON.stringify([sample.source, sample.action, sample.variable]);
    accesses.set(key, [...(accesses.get(key) ?? []), sample]);
  }
  const items = [...accesses.values()].map((same) => {
    const { source, action, variable } = same[0];
    const kernels = someOf(unique(same.map(({ kernel }) => kernel)), MOST_ACCESSES_NAMED);
    const code = codeAt(program, source);
    return el(
      "li",
      {},
      el("b", "kernels", kernels.join(", ")),
      " at ",
      placeLink(program, source),
      `: ${action} of `,
      el("code", {}, variable),
      code && scroller(el("pre", {}, code.trim())),
    );
  });
  const rest = items.slice(MOST_ACCESSES_NAMED);
  return [
    el("ul", "accesses", items.slice(0, MOST_ACCESSES_NAMED)),
    rest.length > 0 && folded(`${count(rest.length)} more like these`, el("ul", "accesses", rest)),
  ];
}

/** @param {Program} program @param {Sample[]} samples of one shape */
function warpFigure(program, samples) {
  const [sample] = samples;
  const cost =
    sample.sectors === undefined
      ? counted(sample.passes ?? 0, "pass", "passes")
      : counted(sample.sectors, "sector");
  /** @type {Record<string, () => Child>} */
  const drawings = {
    global: () => sectorDrawing(sample),
    shared: () => bankDrawing(sample),
    constant: () => hint("Constant memory gives one address in a pass."),
    local: () => hint("Local memory interleaves the lanes word by word."),
  };
  return el(
    "figure",
    { class: "request", "data-space": sample.space },
    el("h3", {}, `${cost} of ${sample.space} memory`),
    accessList(program, samples),
    drawings[sample.space](),
  );
}

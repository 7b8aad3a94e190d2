// Translation at a step: the fields of the virtual address, the TLBs and the page table.

const MOST_TLB_ENTRIES_DRAWN = 16;
const MOST_PAGES_DRAWN = 16;

/** @param {Stepped} machine */
const tlbsOf = (machine) => machine.config.virtual?.tlbs ?? [];

/** "hit" or "miss"; empty if no TLB was asked. @param {Translation} made */
function tlbOutcome({ tlbs, walked }) {
  if (tlbs.every(({ hit }) => hit === null)) return "";
  return walked ? "miss" : "hit";
}

/** @param {Step} step */
function translationFacts(step) {
  return (step.translations ?? []).flatMap((made) => [
    tlbOutcome(made) && `TLB ${tlbOutcome(made)}`,
    made.walked && (made.fault ? "page fault" : "page in memory"),
  ]);
}

/** @param {Stepped} machine @param {string} name @param {bigint} value
 * @param {number} bits @param {boolean} isKnown whether the question fixes that width */
function bitField(machine, name, value, bits, isKnown = true) {
  return el(
    "span",
    "field",
    el("small", {}, isKnown ? `${name}, ${counted(bits, "bit")}` : name),
    el("code", {}, value.toString(2).padStart(bits, "0")),
    el("b", {}, inRadix(machine, value)),
  );
}

/** @param {string} kind @param {string} label @param {string} whole @param {Child[]} fields */
function splitAddress(kind, label, whole, ...fields) {
  const title = el("span", "whole", el("small", {}, label), el("code", {}, whole));
  return el("div", `address ${kind}`, title, fields);
}

/** The page number as the TLBs and the levels of the table split it.
 * @param {Moment} moment @param {Translation} made @param {number} bits of the number */
function pageNumberFields({ machine, revealed }, made, bits) {
  const number = inRadix(machine, made.vpn);
  const isKnown = machine.address_bits > 0;
  const asked = upTo(made.tlbs.length).filter((index) => made.tlbs[index].hit !== null);
  const byTlbs = asked.slice(0, revealed ? undefined : 1).map((index) => {
    const { name, entries, ways } = tlbsOf(machine)[index];
    const setBits = Math.log2(entries / ways);
    const { tag, set } = made.tlbs[index];
    if (setBits === 0 || !Number.isInteger(setBits)) return null;
    return splitAddress(
      "by-tlb",
      `${name} splits`,
      number,
      bitField(machine, "tag", BigInt(tag), Math.max(bits - setBits, 1), isKnown),
      bitField(machine, "set", BigInt(set), setBits),
    );
  });
  const { page, entry } = /** @type {VirtualConfig} */ (machine.config.virtual);
  const tableBits = Math.log2(page / entry);
  const rootBits = Math.max(bits - tableBits * (made.indexes.length - 1), 1);
  const levels = made.indexes.map((index, level) =>
    bitField(
      machine,
      `level ${level + 1}`,
      BigInt(index),
      level ? tableBits : rootBits,
      isKnown || level > 0,
    ),
  );
  return [
    byTlbs,
    levels.length > 1 && splitAddress("by-table", "the table splits", number, levels),
  ];
}

/** @param {Moment} moment @param {Step} step */
function translationFields(moment, step) {
  const { machine, revealed } = moment;
  const [made] = step.translations ?? [];
  if (!made) return null;
  const scale = BigInt(machine.unit_bytes);
  const offsetBits = Math.log2(made.page_bytes / machine.unit_bytes);
  const offset = () => bitField(machine, "offset", BigInt(made.offset) / scale, offsetBits);
  const pageBits = Math.max(addressWidth(machine, "address") - offsetBits, 1);
  const frameBits = Math.max(addressWidth(machine, "physical") - offsetBits, 1);
  return [
    offsetBits > 0 &&
      splitAddress(
        "virtual",
        "virtual",
        inRadix(machine, BigInt(step.address) / scale),
        bitField(machine, "page", BigInt(made.vpn), pageBits, machine.address_bits > 0),
        offset(),
      ),
    pageNumberFields(moment, made, pageBits),
    offsetBits > 0 &&
      revealed &&
      step.physical &&
      made.frame &&
      splitAddress(
        "physical",
        "physical",
        inRadix(machine, BigInt(step.physical) / scale),
        bitField(machine, "frame", BigInt(made.frame), frameBits, machine.physical_bits > 0),
        offset(),
      ),
  ];
}

/** @param {Mapping} page */
const mappingOf = (page) => [
  el("span", "name", el("small", {}, "page "), page.name),
  el("span", {}, el("small", {}, "frame "), page.frame),
  page.dirty && el("span", "badge dirty", "dirty"),
];

/** @param {Moment} moment @param {string} key @param {TlbConfig} tlb @param {string | undefined} wanted */
function tlbCells({ before, now, revealed }, key, tlb, wanted) {
  const entries = now.pages.get(key) ?? [];
  const earlier = before.pages.get(key) ?? [];
  const newest = [...entries].sort((a, b) => a.age - b.age).slice(0, MOST_TLB_ENTRIES_DRAWN);
  const ways = tlb.ways > MOST_TLB_ENTRIES_DRAWN ? newest.map(({ way }) => way) : upTo(tlb.ways);
  return (ways.length ? ways.sort((a, b) => a - b) : [0]).map((way) => {
    const entry = entries.find((each) => each.way === way);
    const old = earlier.find((each) => each.way === way);
    const isNew = entry && old?.vpn !== entry.vpn;
    const found = entry && revealed && !isNew && entry.vpn === wanted;
    const isOldest = entries.length === tlb.ways && tlb.ways > 1 && entry?.age === tlb.ways - 1;
    return el(
      "div",
      classes({ way: true, empty: !entry, arrived: isNew, found }),
      entry ? mappingOf(entry) : "empty",
      entry && tlb.entries > tlb.ways && el("small", "tag", `tag ${entry.tag}`),
      old &&
        old.vpn !== entry?.vpn &&
        el("small", "victim", `${entry ? "replaces" : "lost"} page ${old.name}`),
      isOldest && tlb.replacement === "lru" && el("small", "oldest", "LRU"),
    );
  });
}

/** That of the step's core. @param {Moment} moment @param {TlbConfig} tlb @param {number} index */
function tlbAtStep(moment, tlb, index) {
  const { machine, step, revealed } = moment;
  const counts = machine.virtual?.tlbs[tlb.name];
  if (!counts || counts.hits + counts.misses === 0) return null;
  const [made] = step?.translations ?? [];
  const isFirst = made?.tlbs.findIndex(({ hit }) => hit !== null) === index;
  const visit =
    made && made.tlbs[index].hit !== null && (revealed || isFirst) ? made.tlbs[index] : undefined;
  const core = tlb.shared ? 0 : (step?.core ?? 0);
  const setCount = tlb.entries / tlb.ways;
  const fitting = Math.max(Math.floor(MOST_TLB_ENTRIES_DRAWN / tlb.ways), 1);
  const used = machine.steps.flatMap((each) => each.translations?.[0]?.tlbs[index].set ?? []);
  const known = setCount <= fitting ? upTo(setCount) : [...new Set(used)].sort((a, b) => a - b);
  const sets = pageOf(known, visit?.set ?? 0, fitting);
  const rows = sets.map((set) => {
    const cells = tlbCells(moment, `tlb ${index} ${core} ${set}`, tlb, visit && made.vpn);
    return el(
      "div",
      classes({ set: true, searched: set === visit?.set, mapped: set === visit?.set }),
      setCount > 1 && el("span", "index", `set ${inRadix(machine, set)}`),
      el("div", { class: "ways", style: `--ways: ${Math.min(cells.length, 4)}` }, cells),
    );
  });
  const owner = machine.config.cores > 1 && !tlb.shared ? `${machine.processors[core]} ` : "";
  const outcome = visit && revealed && (visit.hit ? "hit" : "miss");
  return unit(
    "tlb",
    owner + tlb.name,
    outcome || counted(tlb.entries, "entry", "entries"),
    el("div", "sets", rows),
    sets.length < setCount && hint(`${sets.length} of ${count(setCount)} sets`),
    tlb.ways > MOST_TLB_ENTRIES_DRAWN &&
      hint(`the newest ${MOST_TLB_ENTRIES_DRAWN} entries of a set`),
  );
}

/** The pages that are given or used, around this step's. @param {Moment} moment */
function pageTableAtStep({ machine, step, revealed, before, now }) {
  const [made] = step?.translations ?? [];
  const wanted = step?.page?.key;
  const names = new Map(machine.steps.flatMap(({ page }) => (page ? [[page.key, page.name]] : [])));
  const keys = [...new Set([...names.keys(), ...now.pages.keys()])].filter((key) =>
    key.startsWith("page "),
  );
  /** @param {string} key */
  const addressOf = (key) => BigInt(key.split(" ")[1]);
  keys.sort((a, b) => Number(addressOf(a) - addressOf(b)));
  const shown = pageOf(upTo(keys.length), keys.indexOf(wanted ?? ""), MOST_PAGES_DRAWN);
  const cells = shown.map((place) => {
    const key = keys[place];
    const [[page], [old]] = [now, before].map((snapshot) => snapshot.pages.get(key) ?? []);
    const isWalked = revealed && key === wanted && made?.walked;
    const name = el("span", "name", el("small", {}, "page "), names.get(key) ?? old?.name);
    return el(
      "div",
      classes({
        way: true,
        empty: !page,
        arrived: isWalked && made.fault,
        found: isWalked && !made.fault,
      }),
      page ? mappingOf(page) : [name, "absent"],
      old && !page && el("small", "victim", old.dirty ? "leaves, and is written" : "leaves"),
    );
  });
  const frames = machine.config.virtual?.frames;
  const outcome = made && revealed && made.walked && (made.fault ? "fault" : "hit");
  return unit(
    "page-table",
    "Page table",
    outcome || (frames ? counted(frames, "frame") : ""),
    el("div", { class: "ways", style: `--ways: ${Math.min(cells.length, 4)}` }, cells),
    shown.length < keys.length && hint(`${shown.length} of ${count(keys.length)} pages`),
  );
}

/** @param {Moment} moment */
function translationPanel(moment) {
  const { machine, step } = moment;
  const tlbs = tlbsOf(machine).map((tlb, index) => tlbAtStep(moment, tlb, index));
  return el(
    "div",
    "part translation",
    el("div", "addresses", step && machine.has_addresses && translationFields(moment, step)),
    el("div", "paging", tlbs, pageTableAtStep(moment)),
  );
}

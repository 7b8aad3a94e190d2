// One step of one machine: its outcome, its address, and what happened.

const MOST_ACTORS_LISTED = 3;
const MOST_ACTIONS_LISTED = 16;

/** In the first cache or, if the question has none, in the TLB and the page table.
 * @param {Stepped} machine @param {Step} step */
function outcomeOf(machine, step) {
  const [made] = step.translations ?? [];
  if (made && (!made.frame || machine.has_caches === false))
    return made.fault ? "fault" : tlbOutcome(made) || "hit";
  if (step.core === null) return "device";
  if (step.operation === "evict") return "eviction";
  return step.row.result || "no access";
}

/** At a cache that was searched. The first has the table's word, which depends on the book.
 * @param {Step} step @param {number} index */
function resultAt({ levels, row }, index) {
  const isFirst = levels.findIndex(({ hit }) => hit !== null) === index;
  return (isFirst && row.result) || (levels[index].hit ? "hit" : "miss");
}

/** Of a lock operation that may fail; else empty. @param {Step} step */
function attemptOf({ succeeded }) {
  if (typeof succeeded !== "boolean") return "";
  return succeeded ? "succeeds" : "fails";
}

/** @param {Moment} moment @param {Step} step */
function verdictOf({ machine, revealed }, step) {
  const ofCaches = [
    step.data && `reads ${step.data}`,
    step.row.kind,
    machine.as_coherence && step.upgrade && step.row.result === "miss" && "an upgrade",
    step.source && `data from ${step.source}`,
    step.stale && "stale value",
    step.cost === null ? counted(step.cycles, "cycle") : `cost ${count(step.cost)}`,
  ];
  const reachesCaches = machine.has_caches !== false && step.physical !== null;
  const facts = [...translationFacts(step), ...(reachesCaches ? ofCaches : [])];
  const outcomes = [outcomeOf(machine, step), attemptOf(step)].filter(Boolean);
  return el(
    "p",
    "verdict",
    el("code", "reference", step.reference),
    revealed && outcomes.map((outcome) => el("span", `outcome ${outcome}`, outcome)),
    revealed && el("span", "facts", facts.filter(Boolean).join(" · ")),
  );
}

/** @param {bigint} value */
const bitsIn = (value) => (value ? value.toString(2).length : 0);

/** As the question gives it, or else of the longest.
 * @param {Stepped} machine @param {"address" | "physical"} kind */
function addressWidth(machine, kind) {
  const scale = BigInt(machine.unit_bytes);
  return (
    (kind === "address" ? machine.address_bits : machine.physical_bits) ||
    largest(machine.steps.map((each) => bitsIn(BigInt(each[kind] ?? 0) / scale)))
  );
}

/** The address as the first cache splits it, and the lower ones that it reaches.
 * @param {Moment} moment @param {Step} step */
function addressFields({ machine, revealed }, step) {
  const scale = BigInt(machine.unit_bytes);
  const { virtual } = machine.config;
  if (machine.has_caches === false || (virtual && !(revealed && step.physical))) return null;
  const address = BigInt(step.physical ?? step.address) / scale;
  const width = addressWidth(machine, virtual ? "physical" : "address");
  const reached = upTo(step.levels.length).filter((index) => step.levels[index].hit !== null);
  return reached.slice(0, revealed ? undefined : 1).map((index) => {
    const cache = machine.config.caches[index];
    const { block, tag, set } = step.levels[index];
    const [sets, line] = [setsOf(cache), cache.line / machine.unit_bytes];
    const offset = (BigInt(step.address) % BigInt(cache.line)) / scale;
    const [setBits, offsetBits] = [Math.log2(sets), Math.log2(line)];
    const isBinary = Number.isInteger(setBits) && Number.isInteger(offsetBits) && line >= 1;
    /** @param {string} name */
    const hasWidth = (name) => isBinary && (name !== "tag" || machine.physical_bits > 0);
    // A virtual index may reach past the page offset, and the tag is then the whole frame.
    const isVirtual =
      virtual && cache.index === "virtual" && virtual.page % (sets * cache.line) > 0;
    const belowTag = isVirtual
      ? Math.log2(virtual.page / machine.unit_bytes)
      : setBits + offsetBits;
    const indexed = isVirtual ? BigInt(step.address) / BigInt(cache.line) : block;
    const fields = [
      {
        name: "tag",
        value: BigInt(tag),
        bits: Math.max(width - belowTag, 1),
        how: isVirtual ? "the frame" : `${inRadix(machine, block)} div ${inRadix(machine, sets)}`,
      },
      {
        name: "set",
        value: BigInt(set),
        bits: setBits,
        how: `${inRadix(machine, indexed)} mod ${inRadix(machine, sets)}`,
      },
      {
        name: "offset",
        value: offset,
        bits: offsetBits,
        how: `${inRadix(machine, address)} mod ${inRadix(machine, Math.ceil(line))}`,
      },
    ].filter((field) => field.bits > 0);
    return el(
      "div",
      "address",
      el(
        "span",
        "whole",
        el("small", {}, `${cache.name} splits`),
        el("code", {}, inRadix(machine, address)),
        el("small", {}, isVirtual ? "the set is virtual" : `block ${inRadix(machine, block)}`),
      ),
      fields.map(({ name, value, bits, how }) =>
        el(
          "span",
          `field ${name}-field`,
          el(
            "small",
            {},
            machine.fields[index][name],
            hasWidth(name) && `, ${counted(bits, "bit")}`,
          ),
          el("code", {}, isBinary ? value.toString(2).padStart(bits, "0") : how),
          el("b", {}, name === "tag" ? step.row.tags[index] : inRadix(machine, value)),
        ),
      ),
    );
  });
}

/** @param {Moment} moment @param {StepEvent} event @param {number} index of its cache */
function lineNameIn({ machine, before, now }, event, index) {
  const cache = machine.config.caches[index];
  const block = BigInt(event.address) / BigInt(cache.line);
  const lines = [before, now]
    .flatMap((snapshot) => [...snapshot.sets])
    .flatMap(([key, set]) =>
      key.startsWith(`${index} ${cache.shared ? 0 : event.core} `) ? set : [],
    );
  const name = lines.find((line) => BigInt(line.address) / BigInt(cache.line) === block)?.name;
  const number = inRadix(machine, block);
  return name && name !== number ? name : `block ${number}`;
}

/** Messages are left to the drawing of the network.
 * @param {Moment} moment @param {StepEvent} event @returns {{who: string, action?: string | false}} */
function describeEvent(moment, event) {
  const { machine } = moment;
  const { caches } = machine.config;
  const index = caches.findIndex((cache) => cache.name === event.cache);
  const isOfCore = event.cache ? caches[index]?.shared === false && machine.as_coherence : true;
  const hasSeveral = caches.filter((cache) => !cache.shared).length > 1;
  const line = () => lineNameIn(moment, event, index);
  const isUpgrade = machine.as_coherence && moment.step?.upgrade && isOfCore;
  const found = isUpgrade ? "finds it, but may not yet write it" : "hits";
  /** @type {Record<string, () => string | false>} */
  const actions = {
    lookup: () => `looks for ${line()} and ${event.hit ? found : "misses"}`,
    fill: () => `loads ${line()}`,
    removal: () =>
      event.name === "evicted"
        ? `evicts ${line()}${event.dirty ? ", which is dirty" : ""}`
        : `loses ${line()} (${event.name})`,
    transaction: () => hasProtocol(machine) && !machine.directory && `issues ${event.name}`,
    transition: () =>
      hasProtocol(machine) &&
      `on ${event.name}, ${event.from === event.to ? `stays in ${event.to}` : `${event.from} → ${event.to}`}`,
    supply: () =>
      !event.transfer && caches[index]?.victim && moment.step?.levels[index].hit === false
        ? "supplies the data from its victim cache"
        : "supplies the data",
    store: () => `takes ${event.writeback ? "the line that is written back" : "the write"}`,
    flush: () => "flushes its dirty line",
  };
  const deed = actions[event.type]?.();
  const action = deed && event.paging ? `${deed} (paging)` : deed;
  return {
    who: isOfCore ? machine.processors[event.core] : (event.cache ?? ""),
    action: action && isOfCore && hasSeveral && event.cache ? `${event.cache} ${action}` : action,
  };
}

/** The engine makes room and stores before it asks for a line, so its order is no timeline: actions
 * are grouped by who does them. @param {Moment} moment @param {Step} step */
function eventList(moment, step) {
  /** @param {StepEvent} event */
  const isLate = ({ type, core, writeback }) =>
    type === "fill" || (type === "store" && core === step.core && !writeback);
  const told = withWholeMoves(step.events).map((event) => ({
    event,
    ...describeEvent(moment, event),
  }));
  const actors = [...new Set(told.filter(({ action }) => action).map(({ who }) => who))];
  /** @type {Map<string, string[]>} */
  const alike = new Map();
  for (const actor of actors) {
    const own = told.filter(({ who, action }) => action && who === actor);
    own.sort((a, b) => Number(isLate(a.event)) - Number(isLate(b.event)));
    const actions = someOf(
      own.map(({ action }) => String(action)),
      MOST_ACTIONS_LISTED,
    ).join("; ");
    alike.set(actions, [...(alike.get(actions) ?? []), actor]);
  }
  const rows = [...alike].map(([actions, doers]) => [
    someOf(doers, MOST_ACTORS_LISTED).join(", "),
    actions,
  ]);
  return el("div", "actions", el("h3", {}, "Who does what"), definitions(rows));
}

/** @param {Moment} moment */
function diagramPanel(moment) {
  const { protocol, directory } = moment.machine;
  const { diagram, widthInRem } = stateDiagram(moment);
  return el(
    "div",
    { class: "part protocol", style: `--width: ${widthInRem}rem` },
    el("h3", {}, `${protocol.name}: the state of one line in one cache`),
    scroller(diagram),
    hint(
      "Event / action. Above: the core’s own accesses. Below: evictions, and other cores’ requests. Inside a state: events that do not change it.",
      directory && " There is no bus: the network’s messages do the work of BusRd and its kin.",
    ),
  );
}

/** @param {Moment} moment @param {Child} quiz in place of the reason, or beside it */
function stepView(moment, quiz) {
  const { machine, step, revealed } = moment;
  const story = step
    ? [verdictOf(moment, step), quiz, revealed && el("p", "why", step.why)]
    : [
        el("p", "verdict", el("span", "reference", "At the start")),
        el("p", "why", "Press Next, or the right arrow key, to make the first reference."),
      ];
  const diagram = hasProtocol(machine) && diagramPanel(moment);
  const hasCaches = machine.has_caches !== false;
  const actions =
    hasCaches && step && revealed && step.events.length > 0 && eventList(moment, step);
  // Beside the caches if there is room. Compared machines have their diagrams before it.
  const isLast = machine.name || (!diagram && !machine.config.virtual);
  const fields = step && machine.has_addresses && addressFields(moment, step);
  return el(
    "section",
    "stage",
    machine.name && el("h2", {}, machine.name),
    el("div", "story", story),
    el(
      "div",
      "parts",
      machine.config.virtual && translationPanel(moment),
      hasCaches &&
        el(
          "div",
          { class: "part", style: `flex-basis: ${Math.max(widthOfMachine(machine), 26)}rem` },
          el("div", "addresses", fields),
          machineAtStep(moment),
          !isLast && actions,
        ),
      diagram,
      isLast && el("div", "aside", actions),
    ),
  );
}

// The caches at a step. Each step's frame has the parts that the engine changed: see steps_replay.h.

const MOST_LINES_DRAWN = 64;
const MOST_LINES_OF_CORES = 48;
const MOST_WAYS_DRAWN = 32;
const MOST_CORES_DRAWN = 8;
const MOST_ENTRIES_LISTED = 8;

/** An invalidated line stays, as `lost`, until its way is filled or the line comes back.
 * @param {Snapshot} snapshot @param {Frame} frame @param {StepEvent[]} events */
function applyFrame(snapshot, frame, events) {
  for (const [key, part] of Object.entries(frame)) {
    if (key === "memory") snapshot.memory = /** @type {Word[]} */ (part);
    else if (key.startsWith("home ")) snapshot.homes.set(key, /** @type {Entry} */ (part));
    else if (/^(tlb|page) /.test(key)) snapshot.pages.set(key, /** @type {Mapping[]} */ (part));
    else {
      const lines = /** @type {Line[]} */ (part);
      const core = Number(key.split(" ")[1]);
      const taken = events.filter((event) => event.name === "invalidated" && event.core === core);
      const lost = (snapshot.sets.get(key) ?? [])
        .filter((old) => old.lost || taken.some((event) => event.address === old.address))
        .filter(
          (old) => !lines.some((line) => line.way === old.way || line.address === old.address),
        )
        .map((old) => ({ ...old, lost: true, state: "I", dirty: false, words: [] }));
      snapshot.sets.set(key, [...lines, ...lost]);
    }
  }
}

/** @param {Stepped} machine @param {number} taken how many steps */
function snapshotAfter(machine, taken) {
  /** @type {Snapshot} */
  const snapshot = { sets: new Map(), homes: new Map(), pages: new Map(), memory: [] };
  applyFrame(snapshot, machine.start, []);
  for (const step of machine.steps.slice(0, taken)) applyFrame(snapshot, step.frame, step.events);
  return snapshot;
}

/** @param {Stepped} machine */
const hasProtocol = (machine) => machine.protocol.states.length > 0 && machine.as_coherence;

/** In the base of the question. @param {Stepped} machine @param {string | number | bigint} value */
const inRadix = (machine, value) => BigInt(value).toString(machine.radix).toUpperCase();

/** At most `most` of the list, on the same page of it as `wanted`.
 * @param {number[]} list @param {number} wanted @param {number} most */
function pageOf(list, wanted, most) {
  const start = Math.floor(Math.max(list.indexOf(wanted), 0) / most) * most;
  return list.slice(Math.max(Math.min(start, list.length - most), 0), start + most);
}

/** How many lines it takes to draw one set of every cache. @param {Stepped} machine */
function breadthOf({ config, has_addresses }) {
  const cores = Math.min(config.cores, MOST_CORES_DRAWN);
  return sum(
    config.caches.map(({ ways, shared }) => (has_addresses ? ways : 1) * (shared ? 1 : cores)),
  );
}

/** @param {Stepped} machine */
const waysAbreast = ({ config }) => (config.cores === 1 ? 4 : config.cores < 4 ? 2 : 1);

/** Roughly, in rem, so that the layout does not change from step to step. @param {Stepped} machine */
function widthOfMachine(machine) {
  const { cores, caches } = machine.config;
  const ways = Math.min(largest(caches.map((cache) => cache.ways)), waysAbreast(machine));
  return Math.min(cores, MOST_CORES_DRAWN) * (machine.has_addresses ? 5 + 8 * ways : 9);
}

/** Every set of a small cache; of a large one, those that the steps use, around this step's.
 * @param {Moment} moment @param {number} index */
function setsToDraw({ machine, step }, index) {
  const sets = setsOf(machine.config.caches[index]);
  const room = machine.config.cores > 1 ? MOST_LINES_OF_CORES : MOST_LINES_DRAWN;
  const fitting = [16, 8, 4].find((some) => some * breadthOf(machine) <= room) ?? 1;
  // After a warm-up, the page knows only the sets that the steps search.
  const isCold = machine.warmup === 0;
  if (isCold && sets <= Math.min(fitting, 8)) return upTo(sets);
  const used = new Set(machine.steps.flatMap((each) => each.levels[index].set ?? []));
  for (const frame of isCold ? [machine.start, ...machine.steps.map((each) => each.frame)] : []) {
    for (const [cache, , set] of Object.keys(frame).map((key) => key.split(" "))) {
      if (cache === String(index) && set !== "victim") used.add(Number(set));
    }
  }
  return pageOf(
    [...used].sort((a, b) => a - b),
    step?.levels[index].set ?? 0,
    used.size <= fitting ? fitting : Math.min(fitting, 8),
  );
}

/** @param {Word[]} words */
function wordList(words) {
  return words.map(({ name, value, stale }) =>
    el("span", classes({ word: true, stale }), `${name} = ${value}`, stale && " (stale)"),
  );
}

/** A bare number would not say what it counts.
 * @param {Stepped} machine @param {CacheConfig} cache @param {Line} line */
function nameOf(machine, cache, line) {
  const isBlock = line.name === inRadix(machine, BigInt(line.address) / BigInt(cache.line));
  return [isBlock && el("small", {}, "block "), line.name];
}

/** @param {Moment} moment @param {CacheConfig} cache @param {Line} line
 * @param {Line | undefined} old */
function lineContents({ machine }, cache, line, old) {
  const state = machine.as_coherence ? line.state : null;
  const was = old?.address === line.address && old.state !== state && old.state;
  const isNamedByValue = line.words.map((word) => word.name).join() === line.name;
  return [
    state && el("span", "badge", was && el("small", {}, `${was} → `), el("b", {}, state)),
    !isNamedByValue && el("span", "name", nameOf(machine, cache, line)),
    machine.has_addresses && el("small", "tag", `tag ${line.tag}`),
    !state && line.dirty && el("span", "badge dirty", "dirty"),
    line.rrpv >= 0 && !line.lost && el("small", "oldest", `RRPV ${line.rrpv}`),
    wordList(line.words),
  ];
}

/** @param {Moment} moment @param {CacheConfig} cache @param {string} key @param {number} ways
 * @param {bigint | null} wanted the address that this step looks for here */
function wayCells(moment, cache, key, ways, wanted) {
  const lines = moment.now.sets.get(key) ?? [];
  const before = moment.before.sets.get(key) ?? [];
  const held = lines.filter((line) => !line.lost);
  const policy = key.endsWith("victim") ? "fifo" : cache.replacement;
  const keepsOrder = ways > 1 && ["lru", "fifo"].includes(policy);
  const used = [...new Set([...lines, ...before].map((line) => line.way))].sort((a, b) => a - b);
  const { machine } = moment;
  const isListed = machine.has_addresses
    ? ways > 2 && breadthOf(machine) > MOST_WAYS_DRAWN / 2
    : ways > 8;
  const cells = (isListed ? (used.length ? used : [0]) : upTo(ways)).map((way) => {
    const line = lines.find((each) => each.way === way);
    const old = before.find((each) => each.way === way);
    const victim =
      old &&
      !old.lost &&
      old.address !== line?.address &&
      moment.step?.events.find(
        (event) =>
          event.type === "removal" && event.cache === cache.name && event.address === old.address,
      );
    const isNew = line && !line.lost && (old?.address !== line.address || old.lost);
    const isWanted = line && !line.lost && BigInt(line.address) === wanted;
    const attributes = {
      class: classes({
        way: true,
        empty: !line,
        lost: line?.lost,
        arrived: isNew,
        found: isWanted && moment.revealed && !isNew,
      }),
      "data-address": line?.lost ? null : line?.address,
      "data-way": way,
    };
    return el(
      "div",
      attributes,
      line ? lineContents(moment, cache, line, old) : "empty",
      isNew && el("small", "news", "new"),
      victim &&
        el(
          "small",
          "victim",
          `${line ? "replaces" : "lost"} ${old.dirty ? "dirty " : ""}`,
          el("span", {}, nameOf(machine, cache, old)),
        ),
      keepsOrder &&
        held.length === ways &&
        line?.age === ways - 1 &&
        el("small", "oldest", policy === "lru" ? "LRU" : "oldest"),
    );
  });
  const spare = ways - used.length;
  if (!isListed || !machine.has_addresses || spare === 0 || used.length >= MOST_WAYS_DRAWN)
    return cells;
  return [...cells.slice(0, used.length), el("div", "way empty", `${count(spare)} empty`)];
}

/** @param {Moment} moment @param {number} index @param {number | null} core */
function cacheAtStep(moment, index, core) {
  const { machine, step } = moment;
  const cache = machine.config.caches[index];
  if (machine.caches[cache.name].fetches === 0 && cache.holds === "instructions") return null;
  const level = step && (core === null || core === step.core) ? step.levels[index] : undefined;
  // Whether a lower cache is searched would give the answer away.
  const isFirst =
    !machine.config.virtual && step?.levels.findIndex(({ hit }) => hit !== null) === index;
  const visit = level && level.hit !== null && (moment.revealed || isFirst) ? level : undefined;
  const wanted = visit ? BigInt(visit.block) * BigInt(cache.line) : null;
  const sets = setsToDraw(moment, index);
  /** @param {number | "victim"} set */
  const row = (set) => {
    const ways = set === "victim" ? cache.victim : cache.ways;
    const cells = wayCells(moment, cache, `${index} ${core ?? 0} ${set}`, ways, wanted);
    const label = set === "victim" ? "victims" : `set ${inRadix(machine, set)}`;
    const hasLabel = set === "victim" || machine.has_addresses || sets.length > 1;
    return el(
      "div",
      {
        class: classes({
          set: true,
          searched: set === visit?.set,
          mapped: set === step?.levels[index].set,
        }),
        "data-cache": cache.name,
        "data-set": set,
      },
      hasLabel && el("span", "index", label),
      el(
        "div",
        {
          class: "ways",
          style: `--ways: ${Math.min(cells.length, core === null ? 4 : waysAbreast(machine))}`,
        },
        cells,
      ),
    );
  };
  const outcome = step && visit && moment.revealed ? resultAt(step, index) : "";
  return unit(
    "cache",
    cache.name,
    outcome || (machine.has_addresses ? geometryOf(cache) : ""),
    el("div", "sets", sets.map(row)),
    cache.victim > 0 && row("victim"),
    machine.has_addresses &&
      sets.length < setsOf(cache) &&
      hint(`${sets.length} of ${count(setsOf(cache))} sets`),
    machine.has_addresses &&
      cache.ways > MOST_WAYS_DRAWN &&
      hint(`the newest ${MOST_WAYS_DRAWN} lines of a set`),
  );
}

/** @param {Moment} moment */
function linkAtStep({ machine, step, revealed, now }) {
  if (!machine.as_coherence) return null;
  const traffic = (revealed && step ? step.events : []).flatMap((event) => {
    const core = machine.processors[event.core];
    if (machine.directory) {
      return event.type === "message" ? [`${event.from} → ${event.to}: ${event.name}`] : [];
    }
    if (event.type === "transaction") return [`${core}: ${event.name}`];
    if (event.type === "flush") return [`${core}: Flush`];
    return event.type === "supply" && event.transfer ? [`${core}: data`] : [];
  });
  const cached = [...now.homes].filter(([, entry]) => entry.state !== "uncached");
  const touched = new Set(step?.events.map((event) => `home ${event.address}`));
  const entries = cached
    .filter(([key]) => cached.length <= MOST_ENTRIES_LISTED || touched.has(key))
    .map(([, entry]) => [entry.name, entry.state, entry.sharers.join(", ")]);
  const isAll = entries.length === cached.length && machine.warmup === 0;
  return [
    el(
      "div",
      classes({ link: true, busy: traffic.length }),
      el("b", {}, machine.directory ? "Network" : "Bus"),
      traffic.map((text) => el("span", "packet", text)),
      traffic.length === 0 && el("span", {}, step && !revealed ? "?" : "idle"),
    ),
    machine.directory &&
      el(
        "div",
        "tier",
        unit(
          "directory",
          "Directory",
          "",
          entries.length > 0 && table(["line", "state", "held by"], entries),
          isAll
            ? entries.length === 0 && hint("no line is cached")
            : hint("other lines are not shown"),
        ),
      ),
  ];
}

/** @param {Moment} moment */
function machineAtStep(moment) {
  const { machine, step, revealed, now } = moment;
  const inMemory = (revealed && step ? step.events : []).filter(
    (event) => event.cache === "memory",
  );
  const actions = [
    ...new Set(inMemory.map((event) => (event.type === "store" ? "written" : "read"))),
  ];
  // The table's cells, where the caches have other lines too: an I outlasts the way that it was in.
  const tellsStates =
    revealed &&
    step &&
    machine.as_coherence &&
    machine.steps.some(({ address }) => address !== step.address);
  const cores = pageOf(upTo(machine.config.cores), step?.core ?? 0, MOST_CORES_DRAWN);
  return [
    machineOutline(machine, {
      cores,
      core: (core) =>
        unit(
          classes({ processor: true, active: core === step?.core }),
          machine.as_coherence ? machine.processors[core] : "Processor",
          core === step?.core ? step.operation : "",
          tellsStates && el("small", "holds", `${step.name ?? "this line"}: ${step.states[core]}`),
        ),
      cache: (index, core) => cacheAtStep(moment, index, core),
      link: linkAtStep(moment),
      memory: unit(
        classes({ memory: true, active: actions.length }),
        "Memory",
        actions.join(", then "),
        wordList(now.memory),
      ),
    }),
    cores.length < machine.config.cores && hint(`${cores.length} of ${machine.config.cores} cores`),
  ];
}

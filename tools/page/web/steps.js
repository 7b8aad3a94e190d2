// The page of `cachesim steps`.

/** @param {Stepped} machine */
function machineTitle(machine) {
  const { cores, caches } = machine.config;
  if (machine.has_caches === false) {
    const [tlb] = tlbsOf(machine);
    const frames = machine.config.virtual?.frames;
    if (tlb) return `TLB of ${counted(tlb.entries, "entry", "entries")}`;
    return frames ? `pages in ${counted(frames, "frame")}` : "a page table";
  }
  if (!machine.as_coherence) {
    return caches.length > 1
      ? caches.map((cache) => cache.name).join(", ")
      : `${geometryOf(caches[0]).replace(/.*, /, "")} cache of ${counted(caches[0].size / caches[0].line, "line")}`;
  }
  const protocol = hasProtocol(machine) ? machine.protocol.name : "no protocol";
  return `${protocol}, ${counted(cores, "core")} ${machine.directory ? "and a directory" : "on a bus"}`;
}

/** @param {StepsPage} page */
function stepsPage(page) {
  const stepper = new Stepper(page);
  const [first] = page.machines;
  const whole = page.machines.map((machine) =>
    machine.has_caches === false
      ? counted(machine.virtual?.page_faults ?? 0, "page fault")
      : `${counted(machine.total_hits, "hit")} and ${counted(machine.total_misses, "miss", "misses")}`,
  );
  const { warmup, step_count } = first;
  const stepped = `${count(warmup + 1)} to ${count(warmup + stepper.last)}`;
  const all = `${counted(step_count, "reference")}${warmup ? " after the warm-up" : ""}${page.limited ? ", up to the limit," : ""}`;
  const extent = `This page steps through references ${stepped}. The ${all} make ${whole.join(", against ")}.`;
  const isWhole = !page.limited && !warmup && stepper.last === step_count;
  const subject = [...new Set(page.machines.map(machineTitle))].join(" versus ");
  return {
    title: `Steps: ${[traceNames(page), subject].filter(Boolean).join(", ")}${page.book ? ` (${page.book})` : ""}`,
    body: [
      !isWhole && el("p", { id: "window", class: "hint" }, extent),
      stepper.view(),
      noteList(page.notes.split("\n")),
      folded("Conventions", definitions(page.conventions)),
      folded(
        "The machine in full",
        page.machines.map((machine) => scroller(el("pre", {}, machine.about))),
      ),
      hint(
        "Keys: ← and → step, Home and End jump, P plays, Q turns practice on and off, and digits answer. Tab reaches a drawing that is too wide, and the arrows then scroll it.",
        first.has_addresses && ` Addresses, blocks, tags and sets are in base ${first.radix}.`,
      ),
    ],
  };
}

// The controls of the page of steps, and which step it is at.

/** There the page has no address, and the playground keeps its place for it. */
const IS_IN_PLAYGROUND = location.protocol === "about:";

/** Tells one question from another that was written to the same file. @param {StepsPage} page */
function fingerprintOf({ version, machines, practice }) {
  const rows = machines.flatMap(({ steps }) => steps.map((s) => [s.reference, s.row, s.states]));
  const text = JSON.stringify([version, practice, rows]);
  return upTo(text.length).reduce((hash, i) => (Math.imul(hash, 31) + text.charCodeAt(i)) | 0, 0);
}

/** The first `taken` steps, as the table totals them. @param {Stepped} machine @param {number} taken */
function tallyOf(machine, taken) {
  const outcomes = machine.steps.slice(0, taken).map((step) => outcomeOf(machine, step));
  const [hits, upgrades, misses, faults] = ["hit", "upgrade", "miss", "fault"].map(
    (name) => outcomes.filter((outcome) => outcome === name).length,
  );
  const canMiss = machine.has_caches !== false || tlbsOf(machine).length > 0;
  const parts = [
    counted(hits + upgrades, "hit") + (upgrades ? ` (${counted(upgrades, "upgrade")})` : ""),
    canMiss && counted(misses, "miss", "misses"),
    (faults > 0 || !canMiss) && counted(faults, "fault"),
  ];
  return `${machine.name && `${machine.name}: `}${parts.filter(Boolean).join(", ")}`;
}

class Stepper {
  /** @param {StepsPage} page */
  constructor(page) {
    this.machines = page.machines;
    this.last = Math.min(...page.machines.map((machine) => machine.steps.length));
    this.practice = new Practice(page.machines, this.last);
    this.fingerprint = fingerprintOf(page);
    /** 0 is the start, and in practice the summary follows the last step. */
    this.at = 0;
    this.timer = 0;
    /** For fitStage, by machine. @type {number[][]} */
    this.fits = [];
    /** From then on, a step that is seen with practice off is revealed. */
    this.hasPractised = page.practice;

    this.stages = el("div", { id: "stages" });
    this.strip = el("nav", { id: "strip", "aria-label": "References", tabindex: -1 });
    this.position = el("output", { id: "position" });
    this.tally = el("span", { id: "tally" });
    this.announcer = el("p", { class: "unseen", "aria-live": "polite" });
    this.slider = el("input", { type: "range", min: 0, max: this.last, "aria-label": "Step" });
    this.practising = el("input", { type: "checkbox", id: "practice", checked: page.practice });
    this.pace = el(
      "select",
      { "aria-label": "Speed" },
      el("option", { value: 4000 }, "slow"),
      el("option", { value: 1500, selected: true }, "normal"),
      el("option", { value: 300 }, "fast"),
    );
    this.back = button("◀ Back", { id: "back" }, () => this.jump(this.at - 1));
    this.next = button("", { id: "next", class: "main" }, (event) =>
      this.forward(event.detail > 1),
    );
    this.play = button("", { id: "play" }, () => this.togglePlay());

    this.slider.addEventListener("input", () => this.jump(Number(this.slider.value)));
    this.practising.addEventListener("change", () => {
      this.hasPractised = true;
      this.jump(this.at);
    });
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("hashchange", () => this.followLink());
    addEventListener("resize", () => {
      this.fits = [];
      this.fit();
    });
    // Browsers limit how often the history may change, so a held key or a drag waits for its end.
    for (const type of ["keyup", "click", "change"]) addEventListener(type, () => this.remember());
    addEventListener("message", ({ source, data }) => {
      if (IS_IN_PLAYGROUND && source === parent && this.recall(data)) this.jump(data.at);
    });
    this.recall(history.state);
    // Nothing has a size until it is in the document.
    queueMicrotask(() => this.followLink());
  }

  /** The tab's history keeps the step and the answers, and so a reload does too. */
  remember() {
    const { fingerprint, hasPractised, at } = this;
    const { given } = this.practice;
    const isPractising = this.practising.checked;
    /** @type {SavedPractice} */
    const progress = { fingerprint, at, hasPractised, given, isPractising };
    if (IS_IN_PLAYGROUND) return parent.postMessage(progress, "*");
    try {
      history.replaceState(progress, "", `#${at > this.last ? "summary" : at}`);
    } catch {
      // A sandboxed frame may not write its history.
    }
  }

  /** False if it is of another question. @param {SavedPractice | null} progress */
  recall(progress) {
    if (progress?.fingerprint !== this.fingerprint) return false;
    this.practice.given = progress.given;
    this.hasPractised = progress.hasPractised;
    this.practising.checked = progress.isPractising;
    return true;
  }

  followLink() {
    const place = location.hash.slice(1);
    this.jump(place === "summary" ? Infinity : Number(/^\d+$/.exec(place)?.[0] ?? 0));
    if (place) this.remember();
  }

  get end() {
    return this.last + Number(this.practising.checked);
  }

  get isRevealed() {
    return !this.practising.checked || this.practice.isClosed(this.at);
  }

  /** @param {number} number */
  jump(number) {
    clearTimeout(this.timer);
    this.timer = 0;
    this.at = Math.max(0, Math.min(number, this.end));
    this.draw();
  }

  /** @param {boolean} isRepeat of a held key or a double click, which must not cost marks */
  forward(isRepeat) {
    if (isRepeat && this.practising.checked) return;
    if (this.isRevealed) return this.jump(this.at + 1);
    this.practice.reveal(this.at);
    this.draw();
  }

  togglePlay() {
    if (this.timer || !this.isRevealed) return this.jump(this.at);
    if (this.at >= this.last) this.at = 0;
    const tick = () => {
      this.at = Math.min(this.at + 1, this.last);
      const goesOn = this.at < this.last && this.isRevealed;
      this.timer = goesOn ? window.setTimeout(tick, Number(this.pace.value)) : 0;
      this.draw();
      this.remember();
    };
    tick();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    const choice = partsOf(this.stages, ".choice")[Number(event.key) - 1];
    /** @type {Record<string, () => void>} */
    const keys = {
      PageDown: () => this.forward(event.repeat),
      PageUp: () => this.jump(this.at - 1),
      Home: () => this.jump(0),
      End: () => this.jump(this.last),
      p: () => this.togglePlay(),
      q: () => this.practising.click(),
    };
    Object.assign(keys, { P: keys.p, Q: keys.q });
    if (target.matches(SCROLLERS) && target.scrollWidth > target.clientWidth) {
      keys.Escape = () => target.blur();
    } else {
      Object.assign(keys, { ArrowRight: keys.PageDown, ArrowLeft: keys.PageUp });
    }
    if (!target.matches("button, input, select, summary")) keys[" "] = keys.p;
    if (choice && !event.repeat) keys[event.key] = () => choice.click();
    if (keys[event.key] && !(event.altKey || event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      keys[event.key]();
    }
  }

  /** @param {number} number of a step */
  chip(number) {
    const isPractising = this.practising.checked;
    const isKnown = isPractising ? this.practice.isClosed(number) : number <= this.at;
    const steps = this.machines.map((machine) => machine.steps[number - 1]);
    const outcomes = steps.map((step, which) => outcomeOf(this.machines[which], step));
    const marks = outcomes.map((outcome) => el("small", outcome, outcome));
    const isMarked = isPractising && isKnown && this.practice.given.has(number);
    const isWrong = isMarked && this.practice.mistakesAt(number).length > 0;
    const label = [
      el("code", {}, steps[0].reference),
      el(
        "span",
        {},
        isKnown ? marks : el("small", {}, "·"),
        isMarked && el("b", isWrong ? "mark miss" : "mark hit", isWrong ? " ✗" : " ✓"),
      ),
    ];
    return button(label, { "aria-current": number === this.at && "step", tabindex: -1 }, () =>
      this.jump(number),
    );
  }

  drawStrip() {
    const most = Math.min(Math.max(Math.floor(innerWidth / 90), 6), this.last);
    const first = Math.max(Math.min(this.at - most / 2, this.last - most), 0) | 0;
    const chips = upTo(most).map((i) => this.chip(first + i + 1));
    refill(this.strip, chips);
  }

  /** @param {Stepped} machine */
  stageOf(machine) {
    const revealed = this.isRevealed;
    const step = this.at ? machine.steps[this.at - 1] : undefined;
    const before = snapshotAfter(machine, Math.max(this.at - 1, 0));
    const now = revealed ? snapshotAfter(machine, this.at) : before;
    const quiz = this.practising.checked && this.practice.view(this.at, machine, () => this.draw());
    return stepView({ machine, step, revealed, before, now }, quiz);
  }

  summary() {
    return this.practice.summary(
      (number) => this.jump(number),
      () => {
        this.practice.given.clear();
        this.jump(1);
      },
    );
  }

  fit() {
    const room = innerHeight - (this.stages.getBoundingClientRect().top + scrollY) - 4;
    partsOf(this.stages, ".stage").forEach((stage, which) => {
      this.fits[which] = fitStage(stage, room, this.fits[which] ?? []);
      showWhatIsUsed(stage);
    });
    bringToMiddle(this.strip, this.strip.querySelector("[aria-current]"));
    offerScrolling(this.stages);
  }

  /** The focus passes to whatever takes the place of the element that had it.
   * @param {HTMLElement[]} views */
  replaceStages(views) {
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    const place = partsOf(this.stages, SCROLLERS).indexOf(focused);
    const hadFocus = this.stages.contains(focused) && focused.matches(":focus-visible");
    refill(this.stages, views);
    this.stages.classList.toggle("columns", views.length > 1);
    this.fit();
    const heir = partsOf(this.stages, SCROLLERS)[place] ?? partsOf(this.stages, ".choice")[0];
    if (hadFocus) (heir ?? this.next).focus({ preventScroll: true });
  }

  drawControls() {
    const isPractising = this.practising.checked;
    const onward = isPractising && this.at === this.last ? "Summary" : "Next ▶";
    this.position.textContent =
      this.at > this.last ? "Summary" : `Step ${count(this.at)} of ${count(this.last)}`;
    this.tally.textContent = isPractising
      ? this.practice.score()
      : this.machines.map((machine) => tallyOf(machine, this.at)).join("; ");
    this.slider.value = String(this.at);
    this.play.textContent = this.timer ? "Pause" : "Play";
    this.next.textContent = this.isRevealed ? onward : "Reveal";
    // A button that is really disabled would drop the focus.
    this.back.setAttribute("aria-disabled", String(this.at === 0));
    this.next.setAttribute("aria-disabled", String(this.at === this.end && this.isRevealed));
  }

  draw() {
    if (this.hasPractised && !this.practising.checked) this.practice.reveal(this.at);
    const views =
      this.at > this.last ? [this.summary()] : this.machines.map((each) => this.stageOf(each));
    this.drawControls();
    this.drawStrip();
    this.replaceStages(views);
    this.announcer.textContent = views
      .map((view) => view.querySelector(".story, .summary > h2")?.textContent)
      .join(" ");
  }

  view() {
    const practice = el("label", {}, this.practising, " Practice");
    return [
      el(
        "div",
        "controls",
        this.back,
        this.next,
        this.play,
        this.pace,
        this.slider,
        this.position,
        this.tally,
        practice,
      ),
      this.strip,
      this.stages,
      this.announcer,
    ];
  }
}

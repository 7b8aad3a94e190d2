// Keeps what a step is about on the screen. Each part of a stage has a `--fit` from 0 to 1, which
// stage.css turns into the height of its lists of sets and the scale of its drawings.

const FIT_LEVELS = 24;

/** @param {Element | null | undefined} frame which scrolls @param {Element | null} part */
function bringToMiddle(frame, part) {
  if (!(frame instanceof HTMLElement) || !part) return;
  const [outer, inner] = [frame, part].map((element) => element.getBoundingClientRect());
  const zoom = outer.width / frame.offsetWidth;
  frame.scrollLeft += (inner.x + inner.width / 2 - (outer.x + outer.width / 2)) / zoom;
  frame.scrollTop += (inner.y + inner.height / 2 - (outer.y + outer.height / 2)) / zoom;
}

/** @param {Element} stage @param {string} selector @returns {HTMLElement[]} */
const partsOf = (stage, selector) => [
  .../** @type {NodeListOf<HTMLElement>} */ (stage.querySelectorAll(selector)),
];

/** Parts only ever shrink from `levels`, so that they do not change size at every step.
 * @param {HTMLElement} stage @param {number} room in pixels, from its top
 * @param {number[]} levels of its parts @returns {number[]} the new ones */
function fitStage(stage, room, levels) {
  const parts = partsOf(stage, ".part");
  const drawings = partsOf(stage, ".machine, .paging, .diagram");
  const depths = () =>
    drawings.map((each) => each.getBoundingClientRect().bottom - stage.getBoundingClientRect().top);
  /** @param {HTMLElement} part @param {number} level */
  const apply = (part, level) => part.style.setProperty("--fit", String(level / FIT_LEVELS));
  const next = parts.map((_, i) => levels[i] ?? FIT_LEVELS);

  for (const row of partsOf(stage, ".set.searched")) {
    row.parentElement?.style.setProperty("--searched", `${row.offsetHeight + 2}px`);
  }
  parts.forEach((part, i) => apply(part, next[i]));
  if (largest(depths()) <= room) return next;

  for (const part of parts) apply(part, 0);
  const allowed = depths().map((least) => Math.max(least + 1, room));
  // The diagram is the last part, and has the first claim.
  for (const i of upTo(parts.length).reverse()) {
    apply(parts[i], next[i]);
    while (next[i] > 0 && depths().some((depth, n) => depth > allowed[n])) {
      apply(parts[i], --next[i]);
    }
  }
  return next;
}

/** Scrolls each frame of a stage to what the step uses. @param {HTMLElement} stage */
function showWhatIsUsed(stage) {
  for (const row of partsOf(stage, ".set.mapped")) bringToMiddle(row.parentElement, row);
  bringToMiddle(stage.querySelector(".cores"), stage.querySelector(".processor.active"));
  const lit = stage.querySelector(".move.own");
  bringToMiddle(lit?.closest(".scroll"), lit);
}

// A protocol's state diagram, from its table. States stand in a row, with the core's reads and
// writes above and the rest below. Each arrow has a lane of its own, so any table is legible.

/** @typedef {{from: number, to: number, event: string, lines: string[]}} Move */
/** @typedef {{from: number, to: number, above: boolean, moves: Move[], lane: number}} Arrow */

const DIAGRAM = { letter: 7.2, row: 16, port: 9, margin: 6 };

/** @param {Protocol} protocol @returns {Move[]} */
function movesOf(protocol) {
  return protocol.rules.flatMap(({ from, event, actions, to, to_if_shared }) => {
    const label = actions.length ? `${event} / ${actions.join(", ")}` : event;
    if (to === to_if_shared) return [{ from, to, event, lines: [label] }];
    return [
      { from, to, event, lines: [label, "(only copy)"] },
      { from, to: to_if_shared, event, lines: [label, "(shared)"] },
    ];
  });
}

/** @param {Move[]} moves */
const rowsOf = (moves) => sum(moves.map((move) => move.lines.length));

/** @param {Arrow} arrow */
const spanOf = (arrow) => [Math.min(arrow.from, arrow.to), Math.max(arrow.from, arrow.to)];

/** Shortest first, each outside all that it overlaps. @param {Move[]} moves */
function arrowsOf(moves) {
  /** @type {Map<string, Arrow>} */
  const merged = new Map();
  for (const move of moves.filter(({ from, to }) => from !== to)) {
    const above = move.event === "read" || move.event === "write";
    const key = `${move.from} ${move.to} ${above}`;
    const arrow = merged.get(key) ?? { from: move.from, to: move.to, above, moves: [], lane: 0 };
    arrow.moves.push(move);
    merged.set(key, arrow);
  }
  const arrows = [...merged.values()];
  arrows.sort((a, b) => Math.abs(a.from - a.to) - Math.abs(b.from - b.to));
  arrows.forEach((arrow, i) => {
    const [left, right] = spanOf(arrow);
    const inner = arrows
      .slice(0, i)
      .filter((other) => other.above === arrow.above)
      .filter((other) => spanOf(other)[0] < right && spanOf(other)[1] > left);
    arrow.lane = 16 + largest(inner.map((other) => outsideOf(other) - 8));
  });
  return arrows;
}

/** How far from the states an arrow's label reaches. @param {Arrow} arrow */
function outsideOf(arrow) {
  return arrow.lane + DIAGRAM.row * rowsOf(arrow.moves) + 2;
}

/** Where an arrow meets a state: the outer lanes nearest the middle, so that few cross.
 * @param {Arrow[]} arrows @param {Arrow} arrow @param {0 | 1} end left or right */
function portOf(arrows, arrow, end) {
  const outer = arrows.filter(
    (other) =>
      other.above === arrow.above &&
      spanOf(other)[end] === spanOf(arrow)[end] &&
      other.lane > arrow.lane,
  );
  return (end ? -1 : 1) * DIAGRAM.port * (outer.length + 0.6);
}

/** @param {Moment} moment @param {Move} move the cores that make it in this step */
function moversOf({ machine, step, revealed }, move) {
  const { states } = machine.protocol;
  const events = (revealed && step ? step.events : []).filter(
    ({ type, name, from, to }) =>
      type === "transition" &&
      name === move.event &&
      from === states[move.from] &&
      to === states[move.to],
  );
  return [...new Set(events.map((event) => event.core))];
}

/** @param {Moment} moment @param {Move[]} moves @param {number} x @param {number} top */
function moveLabels(moment, moves, x, top) {
  const { states } = moment.machine.protocol;
  return moves.map((move, i) => {
    const y = top + DIAGRAM.row * rowsOf(moves.slice(0, i));
    const movers = moversOf(moment, move);
    const width = DIAGRAM.letter * largest(move.lines.map((line) => line.length)) + 10;
    const height = DIAGRAM.row * move.lines.length;
    return shape(
      "g",
      {
        class: classes({
          move: true,
          lit: movers.length,
          own: movers.includes(moment.step?.core ?? -1),
        }),
        "data-move": `${states[move.from]} ${move.event} ${states[move.to]}`,
      },
      movers.length > 0 && shape("rect", { x: x - width / 2, y, width, height, rx: 4 }),
      move.lines.map((line, n) => shape("text", { x, y: y + 12 + DIAGRAM.row * n }, line)),
    );
  });
}

/** @param {Moment} moment */
function stateDiagram(moment) {
  const { protocol } = moment.machine;
  const moves = movesOf(protocol);
  const arrows = arrowsOf(moves);
  const stays = protocol.states.map((_, i) => moves.filter((m) => m.from === i && m.to === i));
  /** @param {Move[]} some */
  const widthOf = (some) =>
    DIAGRAM.letter * largest(some.flatMap((m) => m.lines).map((l) => l.length));
  const boxWidth = Math.max(widthOf(stays.flat()) + 16, 96);
  const boxHeight = 34 + DIAGRAM.row * largest(stays.map(rowsOf));
  const ports =
    2 * largest(arrows.map((a) => Math.max(portOf(arrows, a, 0), -portOf(arrows, a, 1))));
  const pitch = Math.max(boxWidth + 14, widthOf(arrows.flatMap((a) => a.moves)) + ports);
  /** @param {number} state */
  const middle = (state) => DIAGRAM.margin + boxWidth / 2 + pitch * state;
  /** @param {boolean} above */
  const reach = (above) => largest(arrows.filter((a) => a.above === above).map(outsideOf));
  const top = reach(true) + DIAGRAM.margin;
  const width = middle(protocol.states.length - 1) + middle(0);
  const height = top + boxHeight + reach(false) + DIAGRAM.margin;

  const lines = arrows.map((arrow) => {
    const [sign, edge] = arrow.above ? [-1, top] : [1, top + boxHeight];
    const y = edge + sign * arrow.lane;
    const ends = spanOf(arrow).map(
      (state, end) => middle(state) + portOf(arrows, arrow, end ? 1 : 0),
    );
    const [start, end] = arrow.from < arrow.to ? ends : [ends[1], ends[0]];
    const bend = Math.sign(end - start) * 6;
    const movers = arrow.moves.flatMap((move) => moversOf(moment, move));
    const own = movers.includes(moment.step?.core ?? -1);
    const turn = `V${y - sign * 6}Q${start} ${y} ${start + bend} ${y}H${end - bend}`;
    return shape(
      "g",
      classes({ arrow: true, below: !arrow.above, lit: movers.length, own }),
      shape("path", {
        d: `M${start} ${edge}${turn}Q${end} ${y} ${end} ${y - sign * 6}V${edge + sign * 6}`,
      }),
      shape("polygon", {
        points: `${end},${edge} ${end - 4.5},${edge + sign * 10} ${end + 4.5},${edge + sign * 10}`,
      }),
    );
  });
  const labels = arrows.map((arrow) => {
    const x = middle(arrow.from) + (Math.sign(arrow.to - arrow.from) * pitch) / 2;
    const y = arrow.above ? top - outsideOf(arrow) : top + boxHeight + arrow.lane + 2;
    return moveLabels(moment, arrow.moves, x, y);
  });
  const boxes = protocol.states.map((name, i) =>
    shape(
      "g",
      "state",
      shape("rect", {
        x: middle(i) - boxWidth / 2,
        y: top,
        width: boxWidth,
        height: boxHeight,
        rx: 12,
      }),
      shape("text", { class: "name", x: middle(i), y: top + 23 }, name),
      moveLabels(moment, stays[i], middle(i), top + 29),
    ),
  );
  const attributes = {
    class: "diagram",
    viewBox: `0 0 ${width} ${height}`,
    style: `min-width: ${(0.73 * width) / 16}rem; max-width: ${width / 14}rem`,
    role: "img",
    "aria-label": `The state diagram of ${protocol.name}`,
  };
  return shape("svg", attributes, lines, boxes, labels);
}

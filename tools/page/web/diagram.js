// A protocol's state diagram, from its table. States stand in a row, with the core's reads and
// writes above and the rest below. Each arrow has a lane of its own, so any table is legible.

/** @typedef {Protocol["moves"][number] & {lines: string[]}} Move */
/** @typedef {{from: number, to: number, above: boolean, moves: Move[], lane: number}} Arrow */

const DIAGRAM = { letter: 7.2, row: 16, port: 9, margin: 6 };

/** @param {Protocol} protocol @returns {Move[]} */
function movesOf(protocol) {
  return protocol.moves.map((move) => {
    const [first, ...more] = move.actions;
    const lines = [
      first ? `${move.event} / ${first}${more.length ? "," : ""}` : move.event,
      more.join(", "),
      move.condition ? `(${move.condition})` : "",
    ];
    return { ...move, lines: lines.filter(Boolean) };
  });
}

/** Joins the transitions that one access takes in a row, as protocol_moves.c does.
 * @param {StepEvent[]} events */
function withWholeMoves(events) {
  /** @type {StepEvent[]} */
  const joined = [];
  for (const event of events) {
    const last = joined
      .filter(({ type, core }) => type === "transition" && core === event.core)
      .pop();
    const goesOn =
      event.type === "transition" &&
      event.name === "write" &&
      last?.address === event.address &&
      last.from !== last.to &&
      isAccess(last.name);
    if (goesOn) joined.splice(joined.indexOf(last), 1);
    joined.push(goesOn ? { ...event, from: last.from } : event);
  }
  return joined;
}

/** @param {string | undefined} event */
const isAccess = (event) => event === "read" || event === "write";

/** @param {Move[]} moves */
const rowsOf = (moves) => sum(moves.map((move) => move.lines.length));

/** @param {Arrow} arrow */
const spanOf = (arrow) => [Math.min(arrow.from, arrow.to), Math.max(arrow.from, arrow.to)];

/** Shortest first, each outside all that it overlaps. @param {Move[]} moves */
function arrowsOf(moves) {
  /** @type {Map<string, Arrow>} */
  const merged = new Map();
  for (const move of moves.filter(({ from, to }) => from !== to)) {
    const above = isAccess(move.event);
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

/** @typedef {Moment & {events: StepEvent[]}} Scene with the events that are known, in whole moves */

/** @param {Scene} scene @param {Move} move the cores that make it in this step */
function moversOf({ machine, events }, move) {
  const { states } = machine.protocol;
  const own = events.filter(
    ({ type, name, from, to }) =>
      type === "transition" &&
      name === move.event &&
      from === states[move.from] &&
      to === states[move.to],
  );
  return [...new Set(own.map((event) => event.core))];
}

/** @param {Scene} scene @param {Move[]} moves @param {number} x @param {number} top */
function moveLabels(scene, moves, x, top) {
  const { states } = scene.machine.protocol;
  return moves.map((move, i) => {
    const y = top + DIAGRAM.row * rowsOf(moves.slice(0, i));
    const movers = moversOf(scene, move);
    const width = DIAGRAM.letter * largest(move.lines.map((line) => line.length)) + 10;
    const height = DIAGRAM.row * move.lines.length;
    return shape(
      "g",
      {
        class: classes({
          move: true,
          lit: movers.length,
          own: movers.includes(scene.step?.core ?? -1),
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
  const scene = {
    ...moment,
    events: withWholeMoves((moment.revealed && moment.step?.events) || []),
  };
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
    const movers = arrow.moves.flatMap((move) => moversOf(scene, move));
    const own = movers.includes(scene.step?.core ?? -1);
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
    return moveLabels(scene, arrow.moves, x, y);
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
      moveLabels(scene, stays[i], middle(i), top + 29),
    ),
  );
  const attributes = {
    class: "diagram",
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": `The state diagram of ${protocol.name}`,
  };
  return { diagram: shape("svg", attributes, lines, boxes, labels), widthInRem: width / 16 };
}

// The page of `cachesim scale`.

/** @param {ScalePage} page */
function scalePage(page) {
  const kinds = Object.keys(page.runs[0].breakdown);
  const best = page.runs.reduce((a, b) => (b.speedup > a.speedup ? b : a));
  /** @param {number} share */
  const asPercent = (share) => `${(100 * share).toFixed(1)}%`;
  const speedups = page.runs.map((run) => [
    count(run.threads),
    count(run.elapsed_cycles),
    (1000 * run.seconds).toFixed(3),
    run.speedup.toFixed(2),
    asPercent(run.efficiency),
  ]);
  const shares = page.runs.map((run) => [
    count(run.threads),
    ...kinds.map((kind) => asPercent(run.breakdown[kind] / page.cores / run.elapsed_cycles)),
  ]);
  return {
    title: `Speedup of ${page.program}`,
    body: [
      headline([
        [`best speedup, with ${counted(best.threads, "thread")}`, best.speedup.toFixed(2)],
        ["cores", count(page.cores)],
        ["fitted serial fraction", page.serial_fraction?.toFixed(3) ?? "–"],
      ]),
      noteList([page.notes]),
      page.limit && el("p", "advice", page.limit.sentence),
      table(["threads", "cycles", "time (ms)", "speedup", "efficiency"], speedups),
      hint("Times are a model's, not measurements. The cycles of all the cores went on:"),
      table(["threads", ...kinds], shares),
      chartFigures(page),
    ],
  };
}

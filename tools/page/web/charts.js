// Charts, which cachesim has already drawn.

/** @param {PointerEvent} event @param {string[]} lines none hides the tip */
function showTip(event, lines) {
  const tip = document.getElementById("tip") ?? el("div", { id: "tip", role: "tooltip" });
  if (lines.length === 0) return tip.remove();
  refill(
    tip,
    lines.map((line) => el("div", {}, line)),
  );
  document.body.append(tip);
  // CSS keeps to the edge even if the window narrows afterwards.
  const left = `min(${event.clientX + 14}px, 100vw - ${tip.offsetWidth + 20}px)`;
  const above = event.clientY - tip.offsetHeight - 14;
  tip.style.left = `calc(max(${left}, 4px) + ${scrollX}px)`;
  tip.style.top = `${(above < 0 ? event.clientY + 20 : above) + scrollY}px`;
}

/** @param {HTMLElement} element @param {(event: PointerEvent) => string[]} describe */
function addTips(element, describe) {
  element.addEventListener("pointermove", (event) => showTip(event, describe(event)));
  element.addEventListener("pointerdown", (event) => showTip(event, describe(event)));
  element.addEventListener("pointerleave", (event) => {
    if (event.pointerType === "mouse") showTip(event, []);
  });
}

/** The tip has every point at the nearest x. @param {string} source @param {string} width */
function chartDrawing(source, width) {
  const svg = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
  const drawing = el("div", `drawing ${width}`, svg);
  const marks = [...svg.querySelectorAll("title")].map((title) => {
    const mark = { element: /** @type {Element} */ (title.parentNode), text: title.textContent };
    title.remove();
    return mark;
  });
  const hasBars = svg.querySelector(".bar") !== null;
  addTips(drawing, (event) => {
    const gaps = marks.map(({ element }) => {
      const box = element.getBoundingClientRect();
      return hasBars
        ? Math.abs(box.y + box.height / 2 - event.clientY)
        : Math.abs(box.x + box.width / 2 - event.clientX);
    });
    const least = Math.min(...gaps, 60);
    marks.forEach(({ element }, i) => element.classList.toggle("near", gaps[i] < least + 1));
    return marks.filter((_, i) => gaps[i] < least + 1).map((mark) => mark.text ?? "");
  });
  return drawing;
}

/** @param {Chart} chart */
function chartTable(chart) {
  const points = chart.series.flatMap((series) => series.points);
  if (chart.series.length > 1) points.sort((a, b) => a[0] - b[0]);
  const rows = [...new Set(points.map((point) => point[2]))].map((x) => [
    x,
    ...chart.series.map((series) => series.points.find((point) => point[2] === x)?.[3] ?? "–"),
  ]);
  return table([chart.x, ...chart.series.map((series) => series.name || chart.y)], rows);
}

/** @param {Chart} chart */
function chartFigure(chart) {
  return el(
    "figure",
    "chart",
    chartDrawing(chart.wide, "wide"),
    chartDrawing(chart.narrow, "narrow"),
    folded("The numbers", chartTable(chart)),
  );
}

/** @param {Page} page */
function chartFigures(page) {
  const figures = page.charts.map(chartFigure);
  const missing = page.chart_count - figures.length;
  return [
    el("div", "columns", figures),
    missing > 0 && hint(`The page has no room for ${counted(missing, "more chart")}.`),
  ];
}

// Reads the data, and builds the page that it names.

function themeButton() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  /** @param {boolean} dark */
  const apply = (dark) => {
    root.dataset.theme = dark ? "dark" : "light";
    toggle.textContent = dark ? "Light" : "Dark";
  };
  const toggle = button("", { id: "theme" }, () => apply(root.dataset.theme !== "dark"));
  system.addEventListener("change", () => apply(system.matches));
  apply(system.matches);
  return toggle;
}

function main() {
  const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
  const pages = {
    steps: stepsPage,
    run: runPage,
    gpu: gpuPage,
    sweep: sweepPage,
    reuse: reusePage,
    scale: scalePage,
  };
  const { title, body } = pages[/** @type {Page} */ (data).page](data);
  const content = el("main", data.page, body);
  const links = [...content.querySelectorAll("section[id]")].map(({ id, firstChild }) =>
    el("a", { href: `#${id}` }, firstChild?.textContent),
  );
  document.title = title;
  document.body.append(
    el("header", {}, el("h1", {}, title), themeButton()),
    links.length > 0 ? el("nav", { id: "contents", "aria-label": "Sections" }, links) : "",
    content,
    el("footer", "hint", `cachesim ${data.version}`),
  );
  new ResizeObserver(() => offerScrolling(content)).observe(content);
}

main();

// Elements and words. A string only ever becomes a text node, so a user's text stays text.

/**
 * @template {Element} T
 * @param {T} element @param {Attributes | string} attributes a string is a class
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  const all = typeof attributes === "string" ? { class: attributes || null } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (value !== false && value !== null && value !== undefined) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  for (const child of children) {
    if (Array.isArray(child)) fill(element, {}, child);
    else if (child) element.append(child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Attributes | string} attributes @param {Child[]} children
 */
function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes | string} attributes @param {Child[]} children */
function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Element} element @param {Child[]} children */
function refill(element, ...children) {
  element.replaceChildren();
  fill(element, {}, children);
}

/** @param {Child} label @param {Attributes | string} attributes
 * @param {(event: MouseEvent) => void} act */
function button(label, attributes, act) {
  const element = el("button", attributes, label);
  element.addEventListener("click", act);
  return element;
}

/** The classes whose conditions hold. @param {Record<string, unknown>} conditions */
function classes(conditions) {
  return Object.keys(conditions)
    .filter((name) => conditions[name])
    .join(" ");
}

/** @param {number} length */
const upTo = (length) => Array.from({ length }, (_, i) => i);

/** @param {string[]} items */
const unique = (items) => [...new Set(items)];

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** @param {number[]} numbers */
const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), 0);

/** @param {number} value */
const count = (value) => value.toLocaleString("en-US");

/** @param {number} value @param {string} one */
const counted = (value, one, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;

/** @param {string[]} items @param {number} most */
const someOf = (items, most) =>
  items.length > most ? [...items.slice(0, most), `and ${count(items.length - most)} more`] : items;

/** @param {number} part @param {number} whole */
function percent(part, whole) {
  const share = (100 * part) / whole;
  // A few misses must not read as none.
  return whole ? `${share.toFixed(part && share < 0.01 ? 5 : 2)}%` : "–";
}

/** @param {number} bytes */
function size(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  let unit = 0;
  while (unit < units.length - 1 && bytes >= 1024 ** (unit + 1)) unit++;
  return `${Number((bytes / 1024 ** unit).toFixed(2))} ${units[unit]}`;
}

/** @param {string} id @param {string} heading @param {Child[]} children */
function section(id, heading, ...children) {
  return el("section", { id }, el("h2", {}, heading), children);
}

/** @param {Child[]} children */
const hint = (...children) => el("p", "hint", children);

/** Names in backticks are set as code. @param {string} text */
const withNames = (text) => text.split("`").map((part, n) => (n % 2 ? el("code", {}, part) : part));

/** What may be wider than a phone. @param {Child[]} children */
const scroller = (...children) => el("div", "scroll", children);

const SCROLLERS = ".scroll, .cores, .sets";

/** Lets Tab reach the frames that have more than they show. @param {Element} root */
function offerScrolling(root) {
  const frames = [...root.querySelectorAll(SCROLLERS)];
  const hasMore = frames.map(
    (frame) => frame.scrollWidth > frame.clientWidth || frame.scrollHeight > frame.clientHeight,
  );
  frames.forEach((frame, i) =>
    hasMore[i] ? frame.setAttribute("tabindex", "0") : frame.removeAttribute("tabindex"),
  );
}

/** @param {string[][]} pairs each a term and what is said of it */
function definitions(pairs) {
  const items = pairs.map(([term, text]) => [el("dt", {}, term), el("dd", {}, text)]);
  return el("dl", "definitions", items);
}

/** The first cell of each row names it. @param {string[]} headings @param {Child[][]} rows */
function table(headings, rows) {
  const head = el(
    "tr",
    {},
    headings.map((text) => el("th", { scope: "col" }, text)),
  );
  const body = rows.map(([name, ...cells]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, name),
      cells.map((cell) => el("td", {}, cell)),
    ),
  );
  return scroller(el("table", "numbers", el("thead", {}, head), el("tbody", {}, body)));
}

/** @param {[string, string][]} figures each a label and its value */
function headline(figures) {
  const items = figures.map(([label, value]) =>
    el("div", {}, el("dt", {}, label), el("dd", {}, value)),
  );
  return el("dl", "headline", items);
}

/** @param {string[]} lines */
function noteList(lines) {
  const items = lines.filter(Boolean).map((line) => el("li", {}, line));
  return items.length > 0 && el("ul", "notes", items);
}

/** @param {string} summary @param {Child[]} children */
const folded = (summary, ...children) => el("details", {}, el("summary", {}, summary), children);

/** @param {Page} page */
function traceNames(page) {
  const names = (page.traces ?? []).map((trace) => trace.name);
  return names.length > 3 ? `${names.slice(0, 3).join(", ")} and others` : names.join(", ");
}

// Runs cachesim in a scratch folder, and opens what it writes in the browser that CACHESIM_BROWSER
// names: chromium (the default) or firefox.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchers } from "./browsers.mjs";

/** @typedef {import("playwright-core").Page} Page */

export const top = fileURLToPath(new URL("../..", import.meta.url));
export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "cachesim-"));
export const build = path.resolve(top, process.env.CACHESIM_BUILD ?? "build");
const browser = await launchers[process.env.CACHESIM_BROWSER ?? "chromium"]();
const context = await browser.newContext({ reducedMotion: null }); // as the browser has it
context.setDefaultTimeout(20_000);

after(async () => {
  await browser.close();
  fs.rmSync(scratch, { recursive: true });
});

/** Words that hold no blank may be given as one string; `more` are taken as they are.
 * @param {string} words @param {string[]} more */
export function cachesim(words, ...more) {
  return execFileSync(path.join(build, "cachesim"), [...words.split(" "), ...more], {
    cwd: scratch,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1 << 28,
  });
}

/** @param {string} words @param {string[]} more */
export const json = (words, ...more) => JSON.parse(cachesim(words, ...more, "--json"));

/** @param {string} name @param {string} text */
export function save(name, text) {
  fs.mkdirSync(path.dirname(path.join(scratch, name)), { recursive: true });
  fs.writeFileSync(path.join(scratch, name), text);
}

/** Fails on any message in the console, any dialog, and any request that leaves the file.
 * @param {string} name of a file, which may end in a #fragment
 * @param {(page: Page) => Promise<void>} inspect */
export async function inFile(name, inspect) {
  const [file, ...fragment] = name.split("#");
  const url = pathToFileURL(path.resolve(scratch, file)).href;
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("dialog", (dialog) => {
    faults.push(dialog.message());
    return dialog.dismiss();
  });
  page.on("request", (request) => {
    const [target] = request.url().split("#");
    if (target !== url && !/^(blob|data|about):/.test(target)) faults.push(target);
  });
  try {
    await page.goto([url, ...fragment].join("#"));
    assert.deepEqual(faults, []);
    await inspect(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

/** Narrows the window, and fails if the page then scrolls sideways. @param {Page} page */
export async function fitsPhone(page) {
  await page.setViewportSize({ width: 360, height: 740 });
  assert.equal(await page.locator("html").evaluate((all) => all.scrollWidth - all.clientWidth), 0);
}

/** The page of a command. It must also keep to 5 MB, and to the width of a phone.
 * @param {[string, ...string[]]} command @param {(page: Page) => Promise<void>} inspect */
export async function inPage([words, ...more], inspect) {
  cachesim(words, ...more, "--html", "page.html");
  assert.ok(fs.statSync(path.join(scratch, "page.html")).size < 5e6);
  await inFile("page.html", async (page) => {
    await inspect(page);
    await fitsPhone(page);
  });
}

/** Drops a file of the scratch folder on an element. For an <input>, use setInputFiles.
 * @param {import("playwright-core").Locator} target @param {string} file */
export function drop(target, file) {
  const content = fs.readFileSync(path.resolve(scratch, file), "base64");
  return target.evaluate(
    (element, [name, base64]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(
        new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name),
      );
      for (const type of ["dragenter", "dragover", "drop"]) {
        element.dispatchEvent(
          new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }),
        );
      }
    },
    [path.basename(file), content],
  );
}

/** @param {Page} page @param {string} selector */
export const texts = (page, selector) => page.locator(selector).allTextContents();

/** The text of each cell of each row. @param {Page} page @param {string} selector of tables */
export function rows(page, selector) {
  return page
    .locator(`${selector} tbody tr`)
    .evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent)));
}

/** The first number in a text; a dot is 0. @param {string | null} text */
export function number(text) {
  return text === "·" ? 0 : Number(/\d[\d,.]*/.exec(text ?? "")?.[0].replaceAll(",", ""));
}

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

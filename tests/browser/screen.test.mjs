// Steps that are too large for a screen, or too many for a page.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cachesim, inFile, inPage, save } from "./harness.mjs";

/** The options, the sequence, its last step, and how many searched sets and diagrams that has.
 * @type {[string, string, number, number][]} */
const questions = [
  ["--lines 16 --line 4 --page 64 --tlb 16 --tlb-ways 2", "0..1020 step 68", 16, 2],
  ["-c desktop.yaml --cores 2", "P1 R 0, P2 W 192, P1 R 4096", 3, 4],
  ["--protocol mesi --versus --protocol dragon", "R1 R2 W1 W3", 4, 4],
];

for (const [options, sequence, last, count] of questions) {
  test(`the searched sets and the diagrams are on the screen: ${options}`, async () => {
    cachesim("steps --html page.html --seq", sequence, ...options.split(" "));
    await inFile(`page.html#${last}`, async (page) => {
      for (const [width, height] of [
        [1366, 768],
        [1366, 640], // what a browser leaves of 768
        [1024, 768],
        [1920, 1080],
      ]) {
        await page.setViewportSize({ width, height });
        await page.evaluate(() => new Promise(requestAnimationFrame));
        const seen = await page.locator(".searched, .diagram").evaluateAll((all) =>
          all.map((element) => {
            const { left, right, top, bottom } = element.getBoundingClientRect();
            const corners = [
              [left + 6, top + 6],
              [right - 6, bottom - 6],
            ];
            return corners.every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
          }),
        );
        assert.deepEqual(seen, Array(count).fill(true), `${width} by ${height}`);
      }
    });
  });
}

test("a long trace on many cores says which steps it has", async () => {
  const lines = Array.from({ length: 3000 }, (_, i) => `${i % 256} ${i % 300 ? "r" : "w"} 40\n`);
  save("long.txt", lines.join(""));
  await inPage(["steps -c desktop.yaml --rows 2000 --table summary long.txt"], async (page) => {
    const last = /1 to ([\d,]+)\. The 3,000 references/.exec(await page.innerText("#window"))?.[1];
    await page.keyboard.press("End");
    assert.equal(await page.innerText("#position"), `Step ${last} of ${last}`);
    assert.equal(await page.locator(".processor.active").count(), 1);
  });
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { cachesim, inFile, inPage, json, number, rows, save, sum, texts } from "./harness.mjs";

/** @typedef {import("./harness.mjs").Page} Page */

// Four passes over 3 KiB.
const passes = Array.from({ length: 192 }, (_, i) => `r ${((i % 48) * 64).toString(16)}\n`);
save("loop.txt", passes.join(""));
const sweep = "sweep --vary L1.size=1K..8K --vary L1.ways=1,full loop.txt";

/** @param {{hits: number, misses: number}} counts */
const rate = ({ hits, misses }) => `${((100 * misses) / (hits + misses)).toFixed(2)}%`;

test("a sweep: the numbers, a logarithmic axis, and a tip", async () => {
  const { runs } = json(sweep);
  await inPage([sweep], async (page) => {
    assert.deepEqual(
      (await rows(page, ".chart:first-child")).flatMap((row) => row.slice(1)),
      runs.map((/** @type {any} */ run) => rate(run.caches.L1)),
    );
    const marks = page.locator(".chart:first-child .wide .mark.s0");
    const places = await marks.evaluateAll((all) => all.map((m) => m.getBoundingClientRect().x));
    assert.ok(Math.abs(places[3] - places[2] - (places[1] - places[0])) < 1);
    // Of 48 lines in 32 places, 16 stay; under LRU, none does.
    await marks.nth(1).hover({ force: true });
    assert.deepEqual(await texts(page, "#tip div"), [
      "L1.ways = 1, 2 KiB: 75.00%",
      "L1.ways = full, 2 KiB: 100.00%",
    ]);
  });
});

test("a tip that a finger left does not widen a page that is then narrowed", async () => {
  await inPage([sweep], async (page) => {
    const mark = page.locator(".chart:first-child .wide .mark.s0").nth(1);
    const { x, y } = await mark.evaluate((element) => element.getBoundingClientRect().toJSON());
    await mark.dispatchEvent("pointerdown", { pointerType: "touch", clientX: x, clientY: y });
    assert.equal(await page.locator("#tip").count(), 1);
  });
});

test("machines side by side get bars", async () => {
  const command = "-c direct.yaml -c 2way.yaml loop.txt";
  await inPage([command], async (page) => {
    assert.deepEqual(
      (await rows(page, ".chart:first-child")).map((row) => row[1]),
      json(command).runs.map((/** @type {any} */ run) => rate(run.caches.L1)),
    );
    assert.equal(await page.locator(".chart:first-child .wide .bar").count(), 2);
  });
});

test("a sweep and a reuse page say what their figures depend on", async () => {
  const turns = Array.from({ length: 99 }, (_, i) => `0 r ${7919 * i}\n1 r 2000\n0 i 3000\n`);
  save("mixed.txt", turns.join(""));
  const options = "--cache 2K --set L1.holds=data --warmup 3 --limit 12 mixed.txt";
  await inPage([`sweep --vary L1.ways=1,2 ${options}`], async (page) => {
    const notes = await texts(page, ".notes li");
    assert.equal(notes[0], "mixed.txt: 12 references after a warm-up of 3, up to the limit");
    assert.ok(notes.includes("skipped 4 references, since no cache holds instructions"));
    const fixed = await page.innerText("#fixed");
    assert.match(fixed, /L1\s+holds data, size 2 KiB, line 64 B, replacement lru/);
    assert.match(fixed, /protocol mesi/);
  });
  await inPage(["reuse --holds data --limit 12 mixed.txt"], async (page) => {
    const notes = (await texts(page, ".notes li")).join("\n");
    for (const note of [/limit of 12 ref/, /skipped 4 .* only data/, /as hexa/, /threads count/]) {
      assert.match(notes, note);
    }
  });
});

test("reuse: the curve and the distances", async () => {
  const { curve } = json("reuse loop.txt");
  await inPage(["reuse loop.txt"], async (page) => {
    assert.deepEqual(
      (await rows(page, ".chart:first-child")).map((row) => number(row[1].split("(")[1])),
      curve.map((/** @type {any} */ point) => point.misses),
    );
    assert.deepEqual(
      (await rows(page, ".chart:last-child")).filter((row) => row[1] !== "0"),
      [
        ["32 to 63", "144"],
        ["first use", "48"],
      ],
    );
  });
});

test("an SVG stands alone, with its labels inside its edges", async () => {
  cachesim(`${sweep} --plot memory --svg chart.svg`);
  await inFile("chart.svg", async (page) => {
    const labels = await texts(page, "text");
    for (const label of ["L1.size (log scale)", "8 KiB", "L1.ways = full"]) {
      assert.ok(labels.includes(label), label);
    }
    const outside = await page.locator("text").evaluateAll((all) =>
      all.filter((text) => {
        const { left, right } = text.getBoundingClientRect();
        return left < 0 || right > 640;
      }),
    );
    assert.equal(outside.length, 0);
  });
});

/** By the formula of WCAG 2, for a colour such as "#0b66b3". @param {string} colour */
function luminance(colour) {
  const digits = colour.length === 4 ? colour.replace(/\w/g, "$&$&") : colour;
  const parts = [0.2126, 0.7152, 0.0722].map((weight, i) => {
    const part = parseInt(digits.slice(1 + 2 * i, 3 + 2 * i), 16) / 255;
    return weight * (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  });
  return sum(parts);
}

/** @param {Page} page @param {string} name */
async function brightness(page, name) {
  const style = (/** @type {string} */ key) =>
    getComputedStyle(document.body).getPropertyValue(`--${key}`);
  return luminance(await page.evaluate(style, name)) + 0.05;
}

test("in light and in dark, every colour of text has a contrast of 4.5", async () => {
  await inPage([sweep], async (page) => {
    for (const isDark of [false, true]) {
      for (const ground of ["paper", "panel", "accent-wash", "good-wash", "bad-wash"]) {
        for (const ink of ["ink", "soft", "accent", "good", "bad"]) {
          const ratio = (await brightness(page, ink)) / (await brightness(page, ground));
          assert.ok((isDark ? ratio : 1 / ratio) >= 4.5, `${ink} on ${ground}: ${ratio}`);
        }
      }
      await page.click("#theme");
    }
  });
});

test("scale: the lab's table, the sentence, and a thread's timeline", async () => {
  const [command, ...rest] = ["scale stealing --threads 1,2", "--", "static", "{threads}", "600"];
  const { runs, limit } = JSON.parse(cachesim(command, "--json", ...rest));
  cachesim(command, "--html", "scale.html", ...rest);
  await inFile("scale.html", async (page) => {
    assert.deepEqual(await texts(page, ".advice"), [limit.sentence]);
    assert.equal((await rows(page, "main"))[1][3], runs[1].speedup.toFixed(2));
    // The first half of the tasks has a quarter of the work, and so a third of the second half's.
    const timeline = await rows(page, ".chart:nth-child(2)");
    const [first, second] = [1, 2].map((thread) => parseFloat(timeline[thread][1]));
    assert.ok(Math.abs(first / second - 1 / 3) < 0.02);
    assert.ok((await page.locator(".chart:nth-child(2) .wide .band.s0").count()) >= 3);
  });
});

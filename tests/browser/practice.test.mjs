import assert from "node:assert/strict";
import { test } from "node:test";
import { cachesim, inPage, texts } from "./harness.mjs";

/** @typedef {import("./harness.mjs").Page} Page */

/** @param {Page} page @param {string} keys */
async function press(page, keys) {
  for (const key of keys.split(" ")) await page.keyboard.press(key);
}

/** @param {Page} page */
const score = (page) => page.innerText("#tally");

// Under MSI: miss, BusRd, S; the same again; upgrade, BusUpgr, M; miss, BusRd and Flush, S.
const msi = "steps --protocol msi --blank --seq";

test("a revealed step keeps its marks, through a return and a reload, into the summary", async () => {
  await inPage([msi, "R1 R2 W1 R2"], async (page) => {
    await press(page, "ArrowRight 2 1");
    assert.deepEqual(await texts(page, ".outcome, .why, .packet, .lit, .actions, .badge"), []);
    assert.equal(await score(page), "0 of 0 right");
    await press(page, "ArrowRight");
    assert.deepEqual(await texts(page, ".wrong"), ["✗ the answer is BusRd", "✗ the answer is S"]);
    assert.equal(await score(page), "1 of 3 right");

    await press(page, "ArrowRight 2 2 2 ArrowLeft 2");
    assert.equal(await score(page), "4 of 6 right");
    // Step 3 is skipped, so its chip must not tell its outcome.
    await press(page, "End 1");
    assert.deepEqual(await texts(page, "#strip span"), ["miss ✗", "miss ✓", "·", "·"]);

    await page.reload();
    assert.deepEqual(await texts(page, "#position, #tally, .quiz b"), [
      ...["Step 4 of 4", "4 of 6 right", "hit", "On the bus?"],
    ]);
    // A look with practice off is a reveal.
    await press(page, "q q ArrowRight");
    assert.deepEqual(await texts(page, ".summary > :is(h2, p), .summary button"), [
      "Summary: 4 of 9 right",
      "2 steps were wrong. 1 step is not finished.",
      ...["Step 1: P1 R", "Step 4: P2 R", "Go on at step 3", "Start again"],
    ]);
    await page.focus("#resume");
    await press(page, "Enter");
    assert.deepEqual(await texts(page, "#position, .choice:focus"), ["Step 3 of 4", "1hit"]);

    cachesim(msi, "W1 W2 W1 W2", "--html", "page.html");
    await page.reload();
    assert.equal(await score(page), "0 of 0 right");
  });
});

test("a double click acts once, and compared machines take turns", async () => {
  await inPage([msi, "R1", "--versus", "--protocol", "mesi"], async (page) => {
    // Firefox's driver makes two single clicks of a double one, so the second is sent by hand.
    for (const [first, second] of [
      ["#next", "#next"],
      ["[aria-label=miss]", "[aria-label=BusRd]"],
    ]) {
      await page.click(first);
      await page.dispatchEvent(second, "click", { detail: 2 });
    }
    assert.deepEqual(await texts(page, ".quiz b"), ["miss", "On the bus?"]);
    await press(page, "2 2");
    assert.deepEqual(await texts(page, ".outcome, .stage:first-child .choice"), []);
    await press(page, "2 2 2");
    assert.deepEqual(await texts(page, "#tally, .wrong"), ["5 of 6 right", "✗ the answer is E"]);
  });
});

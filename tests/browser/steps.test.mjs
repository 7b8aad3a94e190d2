import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { cachesim, inFile, inPage, json, rows, save, scratch, texts, top } from "./harness.mjs";

/** @typedef {import("./harness.mjs").Page} Page */

/** Visits each step forwards, then backwards, when it must look as it did.
 * @param {Page} page @param {any[]} steps @param {(step: any) => Promise<void>} check */
async function walk(page, steps, check) {
  const seen = [await page.innerHTML("#stages")];
  for (const step of steps) {
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await texts(page, ".reference, .outcome, .why"), [
      step.reference,
      step.upgrade ? "upgrade" : step.hit ? "hit" : "miss",
      step.why,
    ]);
    await check(step);
    seen.push(await page.innerHTML("#stages"));
  }
  assert.ok(await page.isDisabled("#next"));
  for (const before of seen.slice(0, -1).reverse()) {
    await page.keyboard.press("ArrowLeft");
    assert.equal(await page.innerHTML("#stages"), before);
  }
}

/** "I" for a line that was lost or never held. @param {Page} page */
const states = (page) =>
  page
    .locator(".core")
    .evaluateAll((cores) =>
      cores.map((core) => core.querySelector(".badge b")?.textContent ?? "I"),
    );

/** @param {Page} page */
const litMoves = (page) =>
  page.locator(".move.lit").evaluateAll((moves) => moves.map((move) => move.dataset.move).sort());

test("one cache: the fields, the set, its lines and the victim", async () => {
  /** @type {[string, string]} */
  const command = [
    "steps --cache 64 --line 8 --ways 2 --address-bits 10 --seq",
    "R 8, W 40, R 72, R 16, R 104, R 108, W 12",
  ];
  const { steps } = json(...command);
  await inPage(command, async (page) => {
    await walk(page, steps, async ({ address, levels: [level] }) => {
      const fields = await texts(page, ".field code");
      assert.equal(fields.join(""), Number(address).toString(2).padStart(10, "0"));
      assert.deepEqual(await texts(page, ".searched .index"), [`set ${level.set}`]);
      assert.deepEqual(
        await texts(page, ".searched .name"),
        level.lines.map((/** @type {any} */ line) => `block ${line.address / 8}`),
      );
    });
    // Blocks 1, 5, 9 and 13 share set 1, and 5 was written.
    await page.locator("#strip button").nth(4).click();
    assert.deepEqual(await texts(page, ".victim"), ["replaces dirty block 5"]);
    await page.click("#back");
    assert.deepEqual(await texts(page, "#position, #tally"), ["Step 4 of 7", "0 hits, 4 misses"]);
  });
});

test("MESI: states, transactions and lit transitions", async () => {
  /** @type {[string, string]} */
  const command = ["steps --protocol mesi --seq", "R1 R2 W1 R3 W2 R1"];
  await inPage(command, (page) =>
    walk(page, json(...command).steps, async (step) => {
      assert.equal((await states(page)).join(), step.states.join().replaceAll("-", "I"));
      const packets = (await texts(page, ".packet")).flatMap((text) => text.match(/Bus.*/) ?? []);
      assert.deepEqual(packets, step.bus);
      const moves = step.events.flatMap((/** @type {any} */ { type, from, name, to }) =>
        type === "transition" ? [`${from} ${name} ${to}`] : [],
      );
      assert.deepEqual(await litMoves(page), [...new Set(moves)].sort());
    }),
  );
});

test("without coherence, a stale value is shown and named", async () => {
  const sequence = "P1 R u, P3 R u, P3 W u=7, P1 R u";
  await inPage(["steps --protocol none --init u=5 --seq", sequence], async (page) => {
    await page.keyboard.press("End");
    assert.deepEqual(await texts(page, ".word"), ["u = 5 (stale)", "u = 7", "u = 5"]);
  });
});

test("a directory: its messages and its entry", async () => {
  /** @type {[string, string]} */
  const command = ["steps --protocol msi --directory --seq", "P1 W u, P2 R u, P3 R u"];
  await inPage(command, async (page) => {
    await walk(page, json(...command).steps, async ({ events }) => {
      const messages = events.flatMap((/** @type {any} */ { type, from, to, name }) =>
        type === "message" ? [`${from} → ${to}: ${name}`] : [],
      );
      assert.deepEqual(await texts(page, ".packet"), messages);
    });
    await page.keyboard.press("End");
    assert.deepEqual(await rows(page, ".directory"), [["u", "shared", "P1, P2, P3"]]);
  });
});

test("a user's protocol gets its own diagram", async () => {
  const msi = fs.readFileSync(`${top}/configs/protocols/msi.yaml`, "utf8");
  save("own.yaml", msi.replace(/\bS\b/g, "Ro").replace(/\bM\b/g, "Rw"));
  await inPage(["steps --protocol own.yaml --seq", "R1 W2"], async (page) => {
    await page.keyboard.press("End");
    assert.deepEqual(await texts(page, ".state .name"), ["I", "Ro", "Rw"]);
    assert.deepEqual(await litMoves(page), ["I write Rw", "Ro BusRdX I"]);
  });
});

test("two machines play together to the end, and the URL follows the step and picks one", async () => {
  await inPage(["steps --lines 2 --seq 0,2,0 --versus --ways 2"], async (page) => {
    await page.selectOption("select", "fast");
    await page.click("#play");
    await page.waitForSelector("#next[aria-disabled=true]");
    assert.deepEqual(await texts(page, ".outcome, #play"), ["Play", "miss", "hit"]);
    // The speed menu has had the focus.
    await page.focus("select");
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("PageUp");
    assert.equal(await page.inputValue("select"), "300");
    assert.equal(await page.evaluate(() => location.hash), "#1");
    await page.evaluate(() => (location.hash = "#2"));
    await page.getByText("Step 2 of 3").waitFor();
  });
});

for (const warmup of [0, 40]) {
  test(`the replay of two levels ends as the engine does, after a warm-up of ${warmup}`, async () => {
    save(
      "two.yaml",
      `caches:
      - {name: L1, size: 64, line: 16, ways: 2}
      - {name: L2, size: 256, line: 32, ways: 2, shared: true, inclusion: inclusive}`,
    );
    const lines = Array.from(
      { length: 60 },
      (_, i) => `${i % 2} ${i % 3 ? "r" : "w"} ${(((i * i) % 37) * 16).toString(16)}\n`,
    );
    save("two.txt", lines.join(""));
    const { contents } = json("-c two.yaml --dump two.txt");
    await inPage([`steps -c two.yaml --warmup ${warmup} two.txt`], async (page) => {
      await page.keyboard.press("End");
      const drawn = await page
        .locator(".way[data-address]")
        .evaluateAll((all) => all.map((way) => way.dataset.address));
      const held = contents.map((/** @type {any} */ line) => line.address);
      assert.deepEqual(drawn.sort(), held.sort());
    });
  });
}

test("a lock: attempts have outcomes, and a failed SC touches nothing", async () => {
  await inPage(["steps --seq", "P1 LL L, P2 LL L, P1 SC L, P2 SC L"], async (page) => {
    await page.locator("#strip button").nth(2).click();
    assert.deepEqual(await texts(page, ".outcome"), ["upgrade", "succeeds"]);
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await texts(page, ".outcome"), ["no access", "fails"]);
    assert.deepEqual(await states(page), ["M", "I"]);
    assert.deepEqual(await litMoves(page), []);
    assert.deepEqual(await texts(page, "#tally"), ["1 hit (1 upgrade), 2 misses"]);
    await page.keyboard.press("q");
    for (const name of ["fails", "no access", "nothing", "I"]) {
      await page.getByRole("button", { name, exact: true }).click();
    }
    assert.deepEqual(await texts(page, "#tally"), ["4 of 4 right"]);
  });
});

test("a translation: its fields, the TLB, the page table and the cache", async () => {
  /** @type {[string, ...string[]]} */
  const command = [
    "steps --virtual-bits 14 --physical-bits 12 --page 64 --frames 3 --tlb 2 --tlb-ways 1 --lines 4 --line 4",
    ...["--page-table", "9:2*, 2:0", "--tlb-table", "9:2", "--seq", "0x27c 0xb0 0x0c4 0x100"],
  ];
  await inPage(command, async (page) => {
    assert.deepEqual(await texts(page, ".tlb .name"), ["page 09"]);
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await texts(page, ".virtual .field code"), ["00001001", "111100"]);
    assert.deepEqual(await texts(page, ".by-tlb .field code"), ["0000100", "1"]);
    assert.deepEqual(await texts(page, ".physical .field code"), ["000010", "111100"]);
    assert.deepEqual(await texts(page, ".tlb .found .name, .cache .searched .name"), [
      "page 09",
      "block 2F",
    ]);
    // Page 3 takes the free frame, and page 4 then takes that of 9, the least recently used.
    await page.keyboard.press("End");
    assert.deepEqual(await texts(page, ".tlb .name"), ["page 04", "page 03"]);
    assert.deepEqual(await texts(page, ".page-table .arrived"), ["page 04frame 02"]);
    assert.deepEqual(await texts(page, ".page-table .victim"), ["leaves, and is written"]);
    // Practice gives away neither the frame nor the set.
    await page.keyboard.press("q");
    assert.deepEqual(await texts(page, ".physical, .cache .searched"), []);
    for (const key of ["2", "1", "2"]) await page.keyboard.press(key);
    assert.deepEqual(await texts(page, "#tally"), ["3 of 3 right"]);
  });
});

test("the keyboard reaches a wide diagram, scrolls it, and still steps", async () => {
  await inPage(["steps --protocol moesi --seq", "R1 W2"], async (page) => {
    await page.setViewportSize({ width: 360, height: 740 });
    await page.waitForSelector(".protocol .scroll[tabindex]");
    await page.focus("#practice");
    for (const key of ["Tab", "ArrowRight"]) await page.keyboard.press(key);
    await page.waitForFunction(() => document.querySelector(".protocol :focus")?.scrollLeft);
    await page.keyboard.press("PageDown");
    assert.equal(await page.locator(".protocol :focus").count(), 1);
    for (const key of ["Escape", "ArrowRight"]) await page.keyboard.press(key);
    assert.equal(await page.innerText("#position"), "Step 2 of 2");
  });
});

test("in a sandboxed frame, which has no history, steps and links work", async () => {
  save("two.txt", "r 0\nr 0\n");
  const frames = ["steps --blank", "run"].map((command) => {
    cachesim(`${command} two.txt --html inner.html`);
    const html = fs.readFileSync(`${scratch}/inner.html`, "utf8") + '<base href="about:srcdoc">';
    const source = html.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
    return `<iframe sandbox="allow-scripts" width="600" height="500" srcdoc="${source}"></iframe>`;
  });
  save("frames.html", `<!doctype html><meta charset="utf-8">${frames.join("")}`);
  await inFile("frames.html", async (page) => {
    const [steps, run] = [0, 1].map((n) => page.locator("iframe").nth(n).contentFrame());
    await steps.locator("#next").click();
    await page.keyboard.press("2");
    assert.equal(await steps.locator("#tally").innerText(), "1 of 1 right");
    await run.getByRole("link", { name: "Over time" }).click();
    await run.locator("#time:target").waitFor();
  });
});

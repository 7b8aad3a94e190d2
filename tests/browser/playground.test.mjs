// The playground must answer as the command does. It is the page that tests/browser/run has built.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { build, cachesim, drop, inFile, json, save, scratch, top } from "./harness.mjs";

/** @typedef {import("playwright-core").Page} Page */

const playground = path.join(build, "playground.html");
const sample = fs.readFileSync(path.join(top, "traces/sample.txt"), "utf8");
save("traces/sample.txt", sample);

/** Waits for the answer. @param {Page} page */
async function shown(page, selector = "#text") {
  await page.waitForFunction(() => document.querySelector("#answer[aria-busy=false]"));
  return String(await page.textContent(selector));
}

/** @param {Page} page @param {string} selector */
const press = (page, selector) => page.dispatchEvent(selector, "click");

/** @param {Page} page @param {Record<string, string>} fields */
async function type(page, fields) {
  for (const [name, value] of Object.entries(fields)) {
    await page.locator(`#form [name="${name}"]`).first().fill(value);
  }
}

/** @param {Page} page */
async function shownJson(page) {
  await press(page, "#views [value=json]");
  return JSON.parse(await shown(page));
}

/** @param {Page} page @param {string} line */
async function follow(page, line) {
  await page.evaluate(
    (fragment) =>
      new Promise((resolve) => {
        addEventListener("hashchange", () => resolve(null), { once: true });
        location.hash = fragment;
      }),
    encodeURIComponent(line),
  );
  return shown(page);
}

/** What a real shell prints for the command line that the page shows. @param {Page} page */
async function fromShell(page) {
  const env = { PATH: `${build}:${process.env.PATH}` };
  const line = await page.inputValue("#command");
  return execFileSync("sh", ["-c", line], { cwd: scratch, env, encoding: "utf8", stdio: "pipe" });
}

test("the playground is under 3 MB", () => assert.ok(fs.statSync(playground).size < 3e6));

// One page serves for all, since opening it takes longer than most of them.
test("the playground", (t) =>
  inFile(`${playground}#calc amdahl --parallel 80% --processors 8`, async (page) => {
    /** @param {string} title */
    const choose = (title) => press(page, `#kinds button:text-is("${title}")`);

    await t.test("opens at the question of a link that was typed", async () => {
      assert.equal(await shown(page), cachesim("calc amdahl --parallel 80% --processors 8"));
    });

    await t.test("answers a formula", async () => {
      await type(page, { parallel: "", speedup: "80", processors: "100" });
      assert.deepEqual(await shownJson(page), json("calc amdahl --speedup 80 --processors 100"));
    });

    await t.test("splits an address of more than 32 bits, key by key", async () => {
      await choose("Address");
      await type(page, { memory: "256TB", operands: "" });
      await page.keyboard.type("0xFEDCBA987654");
      assert.deepEqual(
        await shownJson(page),
        json("split --memory 256TB --cache 64KB --line 4B --ways 2 0xFEDCBA987654"),
      );
    });

    await t.test("puts an error under its field, until it is mended", async () => {
      await type(page, { line: "5B" });
      assert.match(await shown(page, ".field:has([name=line]) + .error"), /power of two/);
      await type(page, { line: "8B", operands: "zz" });
      assert.match(await shown(page, ".field:has([name=operands]) + .error"), /not an address/);
      await type(page, { operands: "12" });
      assert.equal(await shown(page, "#failure"), "");
      assert.equal(await page.locator(".error").count(), 0);
    });

    await t.test("follows a sequence, with pictures", async () => {
      await choose("Sequence");
      await type(page, { seq: "W 1, R 5, R 9, R 1", lines: "8" });
      assert.match(await shown(page, "#lead"), /^4 misses/); // three blocks in a set of two
      await page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
      assert.match(String(await page.frameLocator("iframe").locator("main").textContent()), /R 9/);
      await drop(page.frameLocator("iframe").locator("main"), "traces/sample.txt");
      await page.waitForFunction(() => document.querySelector("#veil:not([hidden])")); // to catch it
      await page.dispatchEvent("#veil", "dragleave");
      const expected = json("steps --lines 8 --ways 2 --seq", "W 1, R 5, R 9, R 1");
      assert.deepEqual(await shownJson(page), expected);
    });

    await t.test("asks for references when there are none", async () => {
      await type(page, { seq: "" });
      assert.equal(await shown(page, "#failure"), "Fill in “References”.");
    });

    await t.test("runs a loop", async () => {
      const [array, loop] = ["double b[16]", "for (i = 0; i < 16; i += 3)\n  b[i] = b[15 - i];"];
      await choose("Loop");
      await type(page, { array, loop });
      const expected = json("steps --cache 128B --line 16B --array", array, "--loop", loop);
      assert.deepEqual(await shownJson(page), expected);
    });

    await t.test("answers a coherence question", async () => {
      const seq = "P1 R u, P3 W u=7, P2 R u";
      await choose("Coherence");
      await type(page, { seq, init: "u=5" });
      await page.selectOption("[name=protocol]", "dragon");
      assert.deepEqual(
        await shownJson(page),
        json("steps --protocol dragon --init u=5 --seq", seq),
      );
    });

    await t.test("explores a litmus test", async () => {
      const program = "a=1; f=1 || r1=f; r2=a";
      await choose("Litmus");
      await press(page, "#form summary");
      await type(page, { operand: program, outcome: "r1=1,r2=0", show: "r1,r2,a" });
      assert.deepEqual(
        await shownJson(page),
        json("litmus --outcome r1=1,r2=0 --show r1,r2,a", program),
      );
    });

    await t.test("runs and sweeps a dropped trace, plain or gzipped", async () => {
      save("it's plain.txt", sample.repeat(5));
      fs.writeFileSync(path.join(scratch, "packed.gz"), gzipSync(sample.repeat(5)));
      await drop(page.locator("body"), "it's plain.txt");
      assert.equal(await shown(page), await fromShell(page));
      assert.deepEqual(await shownJson(page), json("run -c 2way.yaml", "it's plain.txt"));
      await drop(page.locator("body"), "packed.gz");
      assert.deepEqual(await shownJson(page), json("run -c 2way.yaml packed.gz"));
      await page.selectOption("#task", "sweep");
      await type(page, { vary: "ways=1,4" });
      assert.deepEqual(await shownJson(page), json("sweep --vary ways=1,4 -c 2way.yaml packed.gz"));
    });

    await t.test("gives the cores their files in the order of the names", async () => {
      const names = ["p10.txt", "p2.txt", "p1.txt"];
      for (const name of names) save(name, "r 40\n");
      await page.setInputFiles(
        "#files",
        names.map((name) => path.join(scratch, name)),
      );
      assert.match(await page.inputValue("#command"), / p1.txt p2.txt p10.txt$/);
    });

    await t.test("asks for the recording that a link names, and finds its sharing", async () => {
      const line = "run -c smp.yaml --sharing --by variable sum.gz";
      fs.copyFileSync(path.join(top, "tests/fixtures/pthread-v2.gz"), path.join(scratch, "sum.gz"));
      await follow(page, line);
      assert.match(await shown(page, ".error"), /Drop this one/);
      await drop(page.locator("body"), "sum.gz");
      assert.deepEqual(await shownJson(page), json(line));
    });

    await t.test("keeps what has no field, in its order, and links to the result", async () => {
      const rest = "--set=L1.ways=1 --ways 2 --seq '0 4 0' --versus --ways 4 --csv";
      await follow(page, `steps --lines 4 ${rest}`);
      await press(page, "#views [value=text]");
      await type(page, { lines: "8" });
      assert.equal(await page.inputValue("#command"), `cachesim steps --lines 8 ${rest}`);
      assert.equal(await shown(page), await fromShell(page));
      await page.waitForFunction(
        (line) => decodeURIComponent(location.hash) === line,
        `#steps --lines 8 ${rest}`,
      );
    });

    await t.test("converts a trace, by way of a scratch file", async () => {
      const line = "convert --to plain traces/sample.txt";
      assert.equal(await follow(page, line), cachesim(line));
    });

    await t.test("keeps a link's markup as text", async () => {
      const markup = "</script><img src=x onerror=alert(1)>";
      await follow(page, `split --cache '${markup}'`);
      assert.ok((await shown(page, ".error")).includes("<img"));
      assert.equal(await page.inputValue("[name=cache]"), markup);
      assert.equal(await page.locator("img").count(), 0);
    });

    await t.test("says what is too much for a browser", async () => {
      fs.writeFileSync(path.join(scratch, "t.xz"), Buffer.from("fd377a585a000000", "hex"));
      await follow(page, "run --cache 16GB traces/sample.txt");
      assert.match(await shown(page, "main"), /too large for the browser/);
      await follow(page, "run t.xz");
      await drop(page.locator("body"), "t.xz");
      assert.match(await shown(page, ".error"), /xz files; .*unpack it first/);
      await follow(page, `split ${"1 ".repeat(3000)}`);
      assert.match(await shown(page, "#failure"), /may have 2,000 words/);
    });

    await t.test("shows a long run's progress, and stops it", async () => {
      const member = gzipSync("r 1000\n".repeat(1e6));
      fs.writeFileSync(path.join(scratch, "long.gz"), Buffer.concat(Array(20).fill(member)));
      await follow(page, `run ${"long.gz ".repeat(500)}`);
      await drop(page.locator("body"), "long.gz");
      await page.waitForFunction(() => document.querySelector("#bar[value]"));
      assert.match(String(await page.textContent("#done")), /^[\d,]+ records$/);
      assert.equal(await page.locator(".error").count(), 0); // of the file that was missing
      await page.click("#stop");
      assert.equal(await shown(page, "#failure"), "Stopped.");
      await page.keyboard.press("Enter"); // Run again
      assert.equal(await page.locator("#answer[aria-busy=true] .bar :focus").count(), 1);
      assert.equal(await follow(page, "verify msi"), cachesim("verify msi"));
    });

    await t.test("keeps the marks of practice, in the history and for the next frame", async () => {
      const frame = page.frameLocator("iframe");
      await follow(page, "steps --lines 2 --seq 0,0 --blank");
      await press(page, "#views [value=pictures]");
      await page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
      await frame.locator("#next").dispatchEvent("click");
      await frame.locator("#next").dispatchEvent("click"); // Reveal
      await page.waitForFunction(() => history.state?.[0]?.given.size);
      const tally = await frame.locator("#tally").textContent();
      assert.match(String(tally), /^0 of [1-9] right$/);
      await follow(page, "verify msi");
      await page.evaluate(() => history.back());
      await page.waitForFunction(() => document.querySelector("#pictures[aria-busy=false] iframe"));
      await frame.locator(`#tally:text-is("${tally}")`).waitFor();
    });

    await t.test("has only examples that work, and fits a phone", async () => {
      await page.setViewportSize({ width: 360, height: 740 });
      const faults = await page.evaluate(async () => {
        /** @param {string} selector @returns {HTMLElement[]} */
        const all = (selector) => Array.from(document.querySelectorAll(selector));
        /** @type {(string | null)[]} */
        const found = [];
        /** @param {string | null} name */
        async function check(name) {
          all("#views [value=text]")[0].click();
          while (all("#answer[aria-busy=true]").length) await new Promise((go) => setTimeout(go));
          const isWide = document.documentElement.scrollWidth > 360;
          if (isWide || all("#failure")[0].textContent) found.push(name);
        }
        for (const kind of all("#kinds button")) {
          kind.click();
          for (const example of all("#examples button")) {
            example.click();
            await check(example.textContent);
          }
          for (const [index, formula] of all("#topic option").entries()) {
            Object.assign(all("#topic")[0], { selectedIndex: index }).dispatchEvent(
              new Event("change"),
            );
            await check(formula.textContent);
          }
        }
        return found;
      });
      assert.deepEqual(faults, []);
    });
  }));

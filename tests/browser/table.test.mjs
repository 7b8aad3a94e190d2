// The page of steps against the table that the same command prints.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cachesim, inPage, texts } from "./harness.mjs";

/** @typedef {import("./harness.mjs").Page} Page */

/** Each row, by its headings. @param {string} words @param {string[]} more */
function tableOf(words, ...more) {
  const [headings, ...rows] = cachesim(words, ...more, "--csv")
    .trim()
    .split("\n")
    .map((line) => [...line.matchAll(/(?:^|,)(?:"([^"]*)"|([^,]*))/g)].map((m) => m[1] ?? m[2]));
  return rows.map((cells) => Object.fromEntries(headings.map((name, i) => [name, cells[i]])));
}

/** What each machine shows at each step, once that is revealed. @param {Page} page */
const walk = (page) =>
  page.evaluate(() => {
    /** @param {Element} stage @param {string} selector */
    const all = (stage, selector) =>
      [...stage.querySelectorAll(selector)].map((each) => each.textContent ?? "");
    const next = /** @type {HTMLElement} */ (document.getElementById("next"));
    const seen = [];
    while (next.textContent === "Next ▶" && next.ariaDisabled === "false") {
      next.click();
      if (next.textContent.includes("Reveal")) next.click();
      const stages = [...document.querySelectorAll(".stage")].map((stage) => ({
        outcomes: all(stage, ".outcome, .core:has(.active) .cache h3 small"),
        states: [...stage.querySelectorAll(".core")].map((core) => all(core, ".badge b")[0] ?? "-"),
        packets: all(stage, ".packet"),
        answers: all(stage, ".wrong").map((text) => text.replace("✗ the answer is ", "")),
        moves: [...stage.querySelectorAll(".move.own")].map((m) => m.getAttribute("data-move")),
        actions: all(stage, ".actions").join(),
      }));
      seen.push(stages);
    }
    return seen;
  });

const sequence = "P1 R u, P1 W u, P2 R u, P1 W u, P2 R u, P3 R u, P3 R u, P3 W u, P2 W u";

for (const book of ["stallings", "hennessy", "csapp", "culler", "solihin"]) {
  test(`${book}: the page and its practice follow the table, on a bus and a directory`, async () => {
    const command = `steps --book ${book} --seq`;
    const tables = [tableOf(command, sequence), tableOf(command, sequence, "--directory")];
    assert.equal(tables[0][3].Result, book === "hennessy" ? "miss" : "upgrade");
    await inPage([command, sequence, "--blank", "--versus", "--directory"], async (page) => {
      const seen = await walk(page);
      assert.equal(seen.length, tables[0].length);
      for (const [step, [bus, directory]] of seen.entries()) {
        const [onBus, atHome] = tables.map((table) => table[step]);
        for (const [shown, row] of /** @type {const} */ ([
          [bus, onBus],
          [directory, atHome],
        ])) {
          assert.deepEqual(shown.outcomes, [row.Result, row.Result]);
          assert.deepEqual(shown.states, [row.P1, row.P2, row.P3]);
          assert.equal(shown.actions.includes("hits"), row.Result === "hit");
        }
        const core = onBus.Reference.slice(0, 2);
        const sent = bus.packets.map((text) => text.slice(4)).filter((text) => text !== "data");
        assert.equal(sent.join(", "), onBus.Bus);
        assert.deepEqual(bus.answers, [onBus.Result, onBus.Bus || "nothing", onBus[core]]);

        const messages = directory.packets.map((text) =>
          text.replace(/(.*) → (.*): (.*)/, "$3 $1>$2"),
        );
        assert.equal(messages.join(", "), atHome.Messages);
        assert.deepEqual(directory.answers, [
          atHome.Result,
          atHome.Messages.split(" ")[0] || "nothing",
          /forward|invalidate/.exec(atHome.Messages)?.[0] ?? "nothing",
          atHome.Directory.split(" ")[0],
          atHome[core],
        ]);
      }
      await page.keyboard.press("q");
      const misses = tables[0].filter((row) => row.Result === "miss").length;
      assert.match(await page.innerText("#tally"), new RegExp(`^bus: [^;]*, ${misses} misses;`));
    });
  });
}

test("a book's names for the fields, with the table's values", async () => {
  /** @type {[string, string]} */
  const command = ["steps --book stallings --lines 4 --line 4 --address-bits 12 --seq", "0x01B"];
  const [row] = tableOf(...command);
  await inPage(command, async (page) => {
    await page.keyboard.press("End");
    assert.deepEqual(await texts(page, ".field small, .field b"), [
      ...["Tag, 8 bits", row.Tag, "Line, 2 bits", row.Line, "Word, 2 bits", "3"],
    ]);
  });
});

test("a lost line is I, as in the table, even after its way is filled", async () => {
  /** @type {[string, string]} */
  const command = ["steps --lines 1 --seq", "P1 R a, P2 W a, P1 R b, P3 R a"];
  const row = tableOf(...command)[3];
  await inPage(command, async (page) => {
    await page.keyboard.press("End");
    assert.deepEqual(await texts(page, ".holds"), ["a: I", `a: ${row.P2}`, `a: ${row.P3}`]);
    assert.equal(row.P1, "I");
  });
});

test("each diagram lights one move, from the core's state before to its state after", async () => {
  const protocols = ["wt-update", "mi", "mosi", "moesi", "mesif", "dragon", "firefly"];
  const machines = [...protocols, "wt-invalidate --allocate yes"].map(
    (name) => `--protocol ${name}`,
  );
  const references = "W1 W2 R3 W3 R1 W1 W1 R2";
  const tables = machines.map((machine) => tableOf(`steps ${machine} --seq`, references));
  const versus = machines.join(" --versus ").split(" ");
  await inPage(["steps --seq", references, ...versus], async (page) => {
    for (const [step, stages] of (await walk(page)).entries()) {
      for (const [which, { moves }] of stages.entries()) {
        const table = tables[which];
        const [core, operation] = table[step].Reference.split(" ");
        const [from, to] = [table[step - 1], table[step]].map((row) =>
          (row?.[core] ?? "-").replace("-", "I"),
        );
        assert.deepEqual(moves, [`${from} ${operation === "R" ? "read" : "write"} ${to}`]);
      }
    }
  });
});

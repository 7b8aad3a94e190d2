import assert from "node:assert/strict";
import { test } from "node:test";
import { cachesim, inPage, json, number, rows, save, sum, texts } from "./harness.mjs";

test("a recorded program: the machine, kinds, time, traffic, bytes and source", async () => {
  cachesim("record -o sum.gz pthread/sum -- 4 2000");
  const run = json("-c smp.yaml sum.gz --sharing --by source");
  const { L1 } = run.caches;
  await inPage(["-c smp.yaml sum.gz"], async (page) => {
    for (const [core, { hits, misses }] of L1.cores.entries()) {
      const figures = await texts(page, `[data-core="${core}"] .cache .figure`);
      assert.deepEqual(figures.slice(0, 2).map(number), [hits, misses]);
    }
    const kinds = await rows(page, "#kinds");
    assert.equal(kinds.length, 5);
    for (const [kind, misses] of kinds) assert.equal(number(misses), L1[kind.replace(" ", "_")]);

    const periods = await rows(page, "#time");
    assert.equal(sum(periods.map(([, rate]) => number(rate.split("(")[1]))), L1.misses);
    for (const [kind, total] of [
      ["supplied", L1.transfers],
      ["invalidated", L1.invalidations],
    ]) {
      assert.equal(sum((await texts(page, `[data-kind=${kind}] td`)).map(number)), total);
    }

    // Each worker writes the eight bytes of its own `result`.
    const workers = page.locator(".contended").first().locator(".bytes:not(.ruler, .s0)");
    const written = await workers.evaluateAll((all) =>
      all.map((row) => row.querySelectorAll(".written").length),
    );
    assert.deepEqual(written.filter(Boolean).slice(0, 2), [8, 8]);
    for (const { name, misses } of run.by) {
      assert.equal(number((await texts(page, `[id="at-${name}"] td`))[0]), misses);
    }
    assert.match((await texts(page, ".hot .code"))[0], /mine->result \+= array\[i\]/);
  });
});

test("the heat map puts each miss in its set and its period", async () => {
  // 200 misses in set 3, then 200 in set 9, after a warm-up in set 0.
  const lines = [0, 3, 9].flatMap((set) =>
    Array.from({ length: 200 }, (_, i) => `r ${(1024 * i + 64 * set).toString(16)}\n`),
  );
  save("sets.txt", lines.join(""));
  await inPage(["--cache 1K --warmup 200 sets.txt"], async (page) => {
    const cells = await page
      .locator(".heat rect")
      .evaluateAll((all) =>
        all.map((cell) => ["x", "y", "data-misses"].map((key) => Number(cell.getAttribute(key)))),
      );
    assert.deepEqual(
      cells,
      Array.from({ length: 100 }, (_, period) => [period, period < 50 ? 3 : 9, 4]),
    );
  });
});

test("a CUDA program: launches, sectors and banks", async () => {
  cachesim("record -o transpose.gz cuda/transpose -- 64");
  const { kernels } = json("-c t4.yaml transpose.gz");
  await inPage(["-c t4.yaml transpose.gz"], async (page) => {
    assert.deepEqual(
      (await rows(page, "#launches")).map((row) => [row[0], number(row[8]), number(row[10])]),
      kernels.map((/** @type {any} */ kernel) => [
        kernel.name,
        kernel.global_load_sectors + kernel.global_store_sectors,
        kernel.shared_load_conflicts + kernel.shared_store_conflicts,
      ]),
    );
    // A column of floats takes a sector for each lane; in a 32 x 32 tile, it lies in one bank.
    const [global, shared] = ["global", "shared"].map((space) =>
      page.locator(`[data-space=${space}]`).first(),
    );
    assert.equal(await global.locator(".sector").count(), 32);
    assert.equal(await shared.locator(".crowded").count(), 1);
    assert.equal(await shared.locator(".crowded .used").count(), 32);
    assert.equal(await global.locator(".kernels").innerText(), "plain");
    assert.equal(await shared.locator(".kernels").innerText(), "tiled<0>");
    // Five accesses take a whole row: three kernels load one, and two store one.
    assert.deepEqual(await texts(page, "[data-space=global] h3"), [
      "32 sectors of global memory",
      "4 sectors of global memory",
    ]);
    assert.deepEqual((await texts(page, "[data-space=global]:has(li + li) .kernels")).sort(), [
      ...["plain", "tiled<0>, tiled<1>", "tiled<0>, tiled<1>"],
    ]);
  });
});

test("the roofline puts a matrix product at 2n FLOPs for 2n + 1 floats", async () => {
  cachesim("record -o product.gz cuda/matmul -- 32 plain");
  await inPage(["-c t4.yaml product.gz"], async (page) => {
    const intensity = 64 / (65 * 4);
    assert.deepEqual(
      (await rows(page, "#roofline")).find((row) => row[2] !== "–"),
      [`${intensity.toFixed(4)} FLOP/byte`, "–", `at most ${(320 * intensity).toFixed(1)} GFLOP/s`],
    );
  });
});

test("a source file of 1 MB is cut down to the lines that matter", async () => {
  const filler = `// ${"<".repeat(100)}\n`.repeat(4900);
  save("big.c", `volatile int x;\n${filler}int main(void) { return x; }\n${filler}`);
  cachesim("record -o big.gz big.c");
  await inPage(["big.gz"], async (page) => {
    assert.deepEqual(await texts(page, ".hot th, .hot .code"), [
      "4902",
      "int main(void) { return x; }",
    ]);
    assert.equal(await page.locator(".source .gap").count(), 2);
  });
});

test("a machine that translates: its TLB, its faults, and misses by variable", async () => {
  cachesim("record -o paged.gz pthread/sum -- 2 20000");
  const command = "--tlb 4 --frames 8 paged.gz";
  const { virtual, by } = json(`${command} --by variable`);
  await inPage([command], async (page) => {
    const shown = await rows(page, "#translation");
    assert.deepEqual(
      shown.map(([name, , hits, misses]) => [name, number(hits), number(misses)]),
      [
        ["TLB", virtual.tlbs.TLB.hits, virtual.tlbs.TLB.misses],
        ["page table", virtual.page_hits, virtual.page_faults],
      ],
    );
    const [worst] = await rows(page, "#variables");
    assert.equal(number(worst[worst.length - 1]), by[0].misses_in.TLB);
  });
});

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { cachesim, fitsPhone, inFile, inPage, json, save, scratch, texts } from "./harness.mjs";

test("a GPU's page opens with its findings, which link to their lines", async () => {
  cachesim("record -o transpose.gz cuda/transpose -- 64");
  /** @type {{ text: string }[]} */
  const findings = json("-c t4.yaml transpose.gz").findings;
  await inPage(["-c t4.yaml transpose.gz"], async (page) => {
    assert.equal(await page.locator("main > *").first().getAttribute("id"), "findings");
    assert.deepEqual(
      await texts(page, ".finding p:not(.hint)"),
      findings.map(({ text }) => text.replaceAll("`", "")),
    );
    assert.deepEqual(await texts(page, ".finding h3 code"), ["tile", "d_out"]);
    await page.click("[data-kind=bank_conflict] a");
    assert.match(await page.innerText(".source tr:target"), /tile\[threadIdx\.x\]/);
  });
});

test("a GPU's page puts a hazard first", async () => {
  save(
    "racy.cu",
    `__global__ void k(int *p) { *p = threadIdx.x; }
     int main() { int *p; cudaMalloc(&p, 4); k<<<1, 2>>>(p); }`,
  );
  cachesim("record -o racy.gz racy.cu");
  await inPage(["-c t4.yaml racy.gz"], async (page) => {
    assert.deepEqual(await texts(page, "[data-kind=race] a"), ["racy.cu:1"]);
    assert.match(await page.innerText("[data-kind=race]"), /thread \(1,0,0\) of block/);
  });
});

test("a program with nothing to mend is told so, and a bare trace is told nothing", async () => {
  cachesim("record -o product.gz cuda/matmul -- 32 plain");
  await inPage(["-c t4.yaml product.gz"], async (page) => {
    assert.deepEqual(await texts(page, "#findings p"), ["Nothing was found to mend."]);
  });
  save("bare.txt", "r 0\n");
  await inPage(["bare.txt"], async (page) => {
    assert.equal(await page.locator("#findings").count(), 0);
  });
});

test("a run's page opens with its findings, whose words stay text", async () => {
  save("one.c", "volatile int x;\nint main(void) { return x; }\n");
  cachesim("record -o one.gz one.c");
  cachesim("one.gz --html one.html");
  const name = `<b id=x>${"long".repeat(40)}`;
  const finding = {
    kind: "stride",
    title: `Stride in \`${name}\``,
    cost: name,
    text: `\`${name}\` ${name}`,
    sources: ["one.c:2", `${name}.c:1`],
  };
  const html = fs.readFileSync(path.join(scratch, "one.html"), "utf8");
  const [, data] = /id="data"[^>]*>(.*?)<\/script>/s.exec(html) ?? [];
  const changed = JSON.stringify({ ...JSON.parse(data), findings: Array(5).fill(finding) });
  save("five.html", html.split(data).join(changed.replaceAll("<", "\\u003c")));
  await inFile("five.html", async (page) => {
    assert.equal(await page.locator("main > *").first().getAttribute("id"), "findings");
    assert.equal(await page.locator(".finding:visible").count(), 3);
    assert.deepEqual(await texts(page, "#findings summary"), ["The next 2 findings"]);
    assert.equal((await texts(page, ".finding p"))[0], `${name} ${name}`);
    assert.equal(await page.locator("#x").count(), 0);
    assert.deepEqual(await texts(page, ".finding a"), Array(5).fill("one.c:2"));
    await fitsPhone(page);
  });
});

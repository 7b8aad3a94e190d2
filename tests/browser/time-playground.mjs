// For tools/scripts/bench/playground.sh, which fills the folder. The page's time runs from a key to
// the answer's text; the command's from its start to its end.
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { launchers } from "./browsers.mjs";

const [folder, rounds] = process.argv.slice(2);
const FILES = ["million.txt", "million.txt.gz", "sum.gz"];
const LINES = [
  "split --memory 16MB --cache 64KB --line 4B 16339C",
  "steps --lines 4 --ways 2 --seq 8,12,0,12,8",
  "steps --protocol mesi --seq R1,R2,W1,R2",
  "run -c 2way.yaml million.txt",
  "run -c 2way.yaml million.txt.gz",
  "run -c desktop.yaml million.txt",
  "run -c 2way.yaml --classify million.txt",
  "run -c smp.yaml sum.gz",
  "sweep --vary size=1K..64K --vary ways=1,2,4 million.txt",
];

/** @param {number[]} times */
const median = (times) => [...times].sort((a, b) => a - b)[times.length >> 1];

/** @param {string} line */
function timeCommand(line) {
  const start = performance.now();
  execFileSync("cachesim", line.split(" "), { cwd: folder, stdio: "ignore" });
  return performance.now() - start;
}

/** Runs in the page. @param {string} line @returns {Promise<number>} */
function timePage(line) {
  const box = /** @type {HTMLTextAreaElement} */ (document.getElementById("command"));
  const answer = /** @type {HTMLElement} */ (document.getElementById("answer"));
  const start = performance.now();
  box.value = line;
  box.dispatchEvent(new Event("input"));
  return new Promise((resolve, reject) => {
    new MutationObserver((_, observer) => {
      if (answer.getAttribute("aria-busy") === "true") return;
      observer.disconnect();
      if (answer.dataset.state === "answered") resolve(performance.now() - start);
      else reject(new Error(`no answer to ${line}`));
    }).observe(answer, { attributes: true });
  });
}

for (const [name, launch] of Object.entries(launchers)) {
  const browser = await launch();
  const page = await (await browser.newContext({ reducedMotion: null })).newPage();
  await page.goto(`${pathToFileURL(folder)}/playground.html#info ${FILES.join(" ")}`);
  await page.waitForFunction(() => document.querySelector("#answer[aria-busy=false]"));
  console.log(`\n${name}: ready in ${await page.evaluate(() => Math.round(performance.now()))} ms`);
  await page.setInputFiles(
    "#files",
    FILES.map((file) => `${folder}/${file}`),
  );
  await page.waitForTimeout(2000); // a browser is busy for a while after it starts
  console.log(`${"ms".padEnd(56)}  first   page command  ratio`);
  for (const line of LINES) {
    const [inPage, inShell] = /** @type {number[][]} */ ([[], []]);
    for (let round = 0; round < Number(rounds); round++) {
      inPage.push(await page.evaluate(timePage, line));
      await page.waitForTimeout(300); // for the pictures
      inShell.push(timeCommand(line));
    }
    const figures = [inPage[0], median(inPage), median(inShell), median(inPage) / median(inShell)];
    console.log(line.padEnd(56) + figures.map((each) => each.toFixed(1).padStart(7)).join(""));
  }
  await browser.close();
}

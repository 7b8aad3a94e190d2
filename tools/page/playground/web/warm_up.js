// A browser compiles a function when it is first called, and again, for speed, once it is hot. These
// commands bring that about before the first question, in a worker that holds up no answer.

const WARM_UP_DELAY_MS = 300;
const WARM_UP_COMMANDS = [
  "steps --lines 4 --ways 2 --seq 8,12,0,12,8 --html page.html",
  "steps --protocol mesi --seq R1,R2,W1,R2 --html page.html",
  "run -c 2way.yaml warm.txt",
];

/** @param {WebAssembly.Module} program */
async function warmUp(program) {
  const engine = new Engine(program);
  const lines = upTo(2000).map((i) => `${i % 3 ? "r" : "w"} ${(i * 40).toString(16)}\n`);
  engine.files.set("warm.txt", new Blob([lines.join("").repeat(100)]));
  for (const command of WARM_UP_COMMANDS) await engine.run(command.split(" "));
  engine.worker.terminate();
}

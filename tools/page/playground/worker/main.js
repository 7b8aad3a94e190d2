// Runs each command in a new instance of the program, as a shell would.

/** @param {WorkerNews} report */
const tell = (report) => postMessage(report);

/** @param {unknown} fault what ended a command before it could exit */
function describeFault(fault) {
  if (fault instanceof DOMException) {
    return "a file cannot be read; if it has changed since you chose it, choose it again";
  }
  return fault instanceof WebAssembly.RuntimeError
    ? `the simulator stopped at a fault (${fault.message})`
    : `out of memory (${fault})`;
}

/** @param {Job} job */
async function work({ program, entry, words, files: given }) {
  /** @type {Map<string, Stored>} */
  const files = new Map([...given].map(([name, blob]) => [name, new UserFile(blob)]));
  const output = new WrittenFile();
  const terminal = new Terminal((bar) => tell({ bar }));
  /** @type {WebAssembly.Memory} */
  let memory;
  const standard = [new WrittenFile(), output, terminal];
  const calls = wasiCalls(["cachesim", ...words], files, standard, () => memory.buffer);
  for (const { name } of WebAssembly.Module.imports(program)) calls[name] ??= () => Errno.NOSYS;

  let status = 0;
  try {
    const { exports } = await WebAssembly.instantiate(program, { wasi_snapshot_preview1: calls });
    memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    /** @type {() => void} */ (exports[entry])();
  } catch (end) {
    status = end instanceof Exit ? end.status : 2;
    if (!(end instanceof Exit)) terminal.text = `cachesim: ${describeFault(end)}\n`;
  }

  const written = new Map();
  for (const [name, file] of files) {
    if (file instanceof WrittenFile) written.set(name, file.bytes.slice());
  }
  tell({ outcome: { status, output: output.bytes.slice(), messages: terminal.text, written } });
}

onmessage = ({ data }) => work(data);

// The program, in a worker. It runs one command at a time, and a newer one displaces an older.

/** A command that has run for less than this is left to end, since a new worker takes time too. */
const PATIENCE_MS = 100;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** What `assemble` packed into the page. @param {string} id */
function unpack(id) {
  const packed = atob(byId(id).textContent ?? "");
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = packed.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

class Engine {
  /** @type {Map<string, Blob>} */
  files = new Map();
  /** @type {((news: WorkerNews) => void) | null} who hears of the command that is running */
  listener = null;
  /** @type {(() => void) | null} starts the command that waits for it */
  waiting = null;
  deadline = 0;

  /** @param {WebAssembly.Module} program */
  constructor(program) {
    this.program = program;
    const script = new Blob([byId("worker").textContent ?? ""], { type: "text/javascript" });
    this.script = URL.createObjectURL(script);
    this.worker = this.newWorker();
  }

  newWorker() {
    const worker = new Worker(this.script);
    worker.onmessage = ({ data }) => {
      const listener = this.listener;
      if ("outcome" in data) this.next();
      listener?.(data);
    };
    return worker;
  }

  next() {
    const start = this.waiting;
    clearTimeout(this.deadline);
    this.listener = this.waiting = null;
    start?.();
  }

  restart() {
    this.worker.onmessage = null;
    this.worker.terminate();
    this.worker = this.newWorker();
    this.next();
  }

  /** Ends every command. */
  stop() {
    this.waiting = null;
    if (this.listener) this.restart();
  }

  /** The promise is never kept if the command is stopped or displaced.
   * @param {string[]} words @param {(bar: string) => void} showBar @param {Job["entry"]} entry
   * @returns {Promise<Outcome>} */
  run(words, showBar = () => {}, entry = "_start") {
    return new Promise((resolve) => {
      if (this.listener && !this.waiting) {
        this.listener = () => {};
        this.deadline = setTimeout(() => this.restart(), PATIENCE_MS);
      }
      this.waiting = () => {
        this.listener = (news) => ("bar" in news ? showBar(news.bar) : resolve(news.outcome));
        this.worker.postMessage({ program: this.program, entry, words, files: this.files });
      };
      if (!this.listener) this.next();
    });
  }

  /** @returns {Promise<Catalogue>} */
  async catalogue() {
    const { output, messages } = await this.run([], undefined, "playground_catalogue");
    if (messages) throw new Error(messages);
    return JSON.parse(new TextDecoder().decode(output));
  }
}

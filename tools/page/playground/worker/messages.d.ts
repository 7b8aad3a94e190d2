// What passes between the page and its worker.

interface Job {
  program: WebAssembly.Module;
  entry: "_start" | "playground_catalogue";
  words: string[];
  files: Map<string, Blob>;
}

interface Outcome {
  status: number;
  output: Uint8Array<ArrayBuffer>;
  messages: string;
  written: Map<string, Uint8Array<ArrayBuffer>>;
}

type WorkerNews = { bar: string } | { outcome: Outcome };

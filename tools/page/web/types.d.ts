// The data of a page: what --json prints, and what tools/page/*_page.c add to it.

type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined>;
type Counts = Record<string, number>;

interface Chart {
  cache?: string;
  title: string;
  x: string;
  y: string;
  series: { name: string; points: [number, number, string, string][] }[];
  wide: string;
  narrow: string;
}

interface Page {
  page: "steps" | "run" | "gpu" | "sweep" | "reuse" | "scale";
  version: string;
  charts: Chart[];
  chart_count: number;
  traces?: { name: string; facts?: { key: string; value: string }[] }[];
}

interface CacheConfig {
  name: string;
  level: number;
  holds: string;
  shared: boolean;
  size: number;
  line: number;
  ways: number;
  replacement: string;
  victim: number;
  index?: string;
}

interface Run {
  references: number;
  amat: number;
  about: string;
  config: { cores: number; caches: CacheConfig[] };
  cores: Counts[];
  caches: Record<string, Counts & { cores: Counts[] }>;
  memory: Counts;
  bus?: Counts;
  directory?: Counts;
  check?: { passed: boolean; first: { message: string }[] };
}

interface Word {
  name: string;
  value: string;
  stale: boolean;
}

interface Line {
  rrpv: number; // -1 under other policies
  way: number;
  age: number;
  address: string;
  name: string;
  tag: string;
  dirty: boolean;
  state: string | null;
  words: Word[];
  lost?: boolean;
}

interface Entry {
  name: string;
  state: string;
  sharers: string[];
}

// A page in memory. In a TLB it has a way, an age and a tag.
interface Mapping {
  vpn: string;
  name: string;
  frame: string;
  dirty: boolean;
  way: number;
  age: number;
  tag: string;
}

interface Translation {
  vpn: string;
  offset: string;
  page_bytes: number;
  tlbs: { hit: boolean | null; set: number; tag: string }[];
  walked: boolean;
  indexes: string[];
  fault: boolean;
  frame: string | null;
}

interface TlbConfig {
  name: string;
  shared: boolean;
  entries: number;
  ways: number;
  replacement: string;
}

interface VirtualConfig {
  page: number;
  entry: number;
  frames?: number;
  tlbs: TlbConfig[];
}

type Frame = Record<string, Line[] | Word[] | Mapping[] | Entry>;

interface Snapshot {
  sets: Map<string, Line[]>;
  homes: Map<string, Entry>;
  pages: Map<string, Mapping[]>;
  memory: Word[];
}

interface StepEvent {
  type: string;
  core: number;
  address: string;
  cache?: string;
  name?: string;
  from?: string;
  to?: string;
  hit?: boolean;
  dirty?: boolean;
  transfer?: boolean;
  writeback?: boolean;
  paging?: boolean;
}

interface Step {
  reference: string;
  core: number | null;
  operation: string;
  name: string | null;
  address: string;
  upgrade: boolean;
  row: { result: string; kind: string; tags: string[]; traffic: string };
  source: string | null;
  value: number | null;
  succeeded?: boolean | null;
  stale: boolean;
  cycles: number;
  cost: number | null;
  why: string;
  states: string[];
  messages?: string[];
  directory?: { state: string };
  levels: { hit: boolean | null; block: string; tag: string; set: number }[];
  events: StepEvent[];
  frame: Frame;
  data?: string | null;
  physical?: string | null;
  translations?: Translation[];
  page?: { key: string; name: string };
}

interface Protocol {
  name: string;
  states: string[];
  moves: { from: number; event: string; actions: string[]; to: number; condition?: string }[];
}

interface Stepped extends Run {
  name: string;
  radix: number;
  unit_bytes: number;
  address_bits: number;
  physical_bits: number;
  has_caches?: boolean;
  fields: Record<string, string>[];
  config: Run["config"] & { virtual?: VirtualConfig };
  virtual?: { page_faults: number; tlbs: Record<string, Counts> };
  has_addresses: boolean;
  as_coherence: boolean;
  processors: string[];
  warmup: number;
  step_count: number;
  total_hits: number;
  total_misses: number;
  protocol: Protocol;
  start: Frame;
  steps: Step[];
}

// One machine at one step. Until the step is `revealed`, `now` is the same as `before`.
interface Moment {
  machine: Stepped;
  step: Step | undefined;
  revealed: boolean;
  before: Snapshot;
  now: Snapshot;
}

interface StepsPage extends Page {
  machines: Stepped[];
  limited: boolean;
  practice: boolean;
  book: string | null;
  conventions: string[][];
  notes: string;
}

// What a reload keeps.
interface SavedPractice {
  fingerprint: number;
  at: number;
  given: Map<number, (string | null)[]>;
  hasPractised: boolean;
  isPractising: boolean;
}

interface Question {
  prompt: string;
  choices: string[];
  answer: string;
}

interface Sample {
  kernel: string;
  source: string;
  variable: string;
  space: string;
  action: string;
  size: number;
  sectors?: number;
  passes?: number;
  addresses: (string | null)[];
}

type Blame = Counts & {
  name: string;
  storage?: string;
  declared?: string | null;
  function?: string;
  library?: string | null;
  label?: string; // for a long name; of a line, for its function's
  samples?: Sample[];
};

// A long file has only some of its lines.
interface Source {
  file: string;
  line_count: number;
  lines: Record<string, string>;
}

// Names are in backticks.
interface Finding {
  kind: string;
  title: string;
  cost: string;
  text: string;
  how?: string;
  sources: string[];
}

interface Program {
  findings?: Finding[];
  findings_leave_out?: string[];
  by_function?: Blame[];
  by_library?: Blame[];
  function_count?: number;
  library_count?: number;
  by_source?: Blame[];
  by_variable?: Blame[];
  source_count: number;
  listed_count?: number; // of those lines, if the libraries' are left out
  variable_count: number;
  sources: Source[];
}

interface Column {
  heading: string;
  isCost?: boolean;
  of: (row: Counts) => number;
}

interface Heat {
  cache: string;
  sets: number;
  sets_in_band: number;
  misses: number[][];
}

type Contended = Counts & {
  line: string;
  variables: string[];
  sources: string[];
  threads: { thread: number; read: number[][]; written: number[][] }[];
};

interface RunPage extends Page, Run, Program {
  virtual?: Record<"page_hits" | "page_faults" | "page_evictions" | "page_writes", number> & {
    tlbs: Record<string, Counts>;
  };
  notes: string;
  protocol: string;
  warmup: number;
  limited: boolean;
  timeline: Record<"supplied" | "invalidated" | "updated", number[][]> & {
    period: number;
    cores_in_group: number;
    heat: Heat[];
  };
  sharing: Contended[];
  sharing_verdict: string;
  sharing_line: number;
}

interface GpuPage extends Page, Run, Program {
  notes: string;
  config: Run["config"] & { gpu: { name: string } };
  launch_count: number;
  kernels: (Counts & {
    name: string;
    grid: number[];
    block: number[];
    partial: boolean;
    sampled: boolean;
    limited_by: string;
  })[];
}

interface Settings {
  [key: string]: string | number | boolean | null | undefined | Settings | unknown[];
}

// A config, less the keys that vary.
type FixedMachine = Settings & {
  caches?: (Settings & { name: string })[];
  virtual?: Settings & { tlbs?: (Settings & { name: string })[] };
  memory?: Settings;
  coherence?: Settings;
  conventions?: Settings;
};

interface SweepPage extends Page {
  varied: string[];
  run_count: number;
  skipped_count: number;
  left_out: boolean;
  extents: string[];
  notes: string[];
  skipped: string[];
  fixed: { name: string; config: FixedMachine }[];
}

interface ReusePage extends Page {
  notes: string;
  holds: string;
  limited: boolean;
  skipped: number;
  references: number;
  accesses: number;
  lines: number;
  line: number;
}

interface ScalePage extends Page {
  notes: string;
  program: string;
  cores: number;
  serial_fraction: number | null;
  limit: { sentence: string } | null;
  runs: {
    threads: number;
    elapsed_cycles: number;
    seconds: number;
    speedup: number;
    efficiency: number;
    breakdown: Counts;
  }[];
}

// Questions to start from. A kind opens with its first, and so does a formula. One with no title has
// no button.

/** @type {[title: string, command: string][]} */
const EXAMPLES = [
  ["Tag, set and offset", "split --memory 16MB --cache 64KB --line 4B --ways 2 16339C"],
  ["Three mappings compared", "split --address-bits 32 --cache 32KB --line 64B 0x1234ABCD"],
  ["A page and a TLB", "split --page 4KB --virtual-bits 32 --tlb 128 --tlb-ways 4 0x12345678"],

  ["A conflict miss", "steps --lines 4 --ways 2 --seq '8, 12, 0, 12, 8'"],
  ["Reads and writes", "steps --cache 64B --line 16B --seq 'R 0x00, W 0x04, R 0x40, R 0x08'"],
  [
    "LRU against FIFO",
    "steps --lines 3 --ways full --seq '1, 2, 3, 1, 4, 1, 2' --versus --replacement fifo",
  ],
  ["Page faults", "steps --frames 3 --unit page --seq '7, 0, 1, 2, 0, 3, 0, 4'"],

  [
    "Along the rows",
    "steps --cache 128B --line 16B --array 'int a[8][8]' --loop 'for (i = 0; i < 8; i++)\n  for (j = 0; j < 8; j++)\n    sum += a[i][j];'",
  ],
  [
    "Down the columns",
    "steps --cache 128B --line 16B --array 'int a[8][8]' --loop 'for (j = 0; j < 8; j++)\n  for (i = 0; i < 8; i++)\n    sum += a[i][j];'",
  ],
  [
    "Two arrays that clash",
    "steps --cache 32B --line 16B --array 'float x[8], y[8]' --loop 'for (i = 0; i < 8; i++)\n  sum += x[i] * y[i];'",
  ],

  ["MESI", "steps --protocol mesi --seq 'R1 R2 W1 R2'"],
  ["A stale value", "steps --protocol none --init u=5 --seq 'P1 R u, P3 R u, P3 W u=7, P1 R u'"],
  [
    "False sharing",
    "steps --protocol msi --same-line x1,x2 --seq 'P1 W x1, P2 W x2, P1 W x1, P2 W x2'",
  ],
  ["Invalidate or update", "steps --protocol mesi --seq 'R1 R2 W1 R2' --versus --protocol dragon"],
  ["A directory", "steps --protocol msi --directory --seq 'R1 R2 W3 R1'"],

  ["Store buffering", "litmus 'x=1; r1=y || y=1; r2=x' --outcome 'r1=0, r2=0'"],
  ["With fences", "litmus 'x=1; fence; r1=y || y=1; fence; r2=x' --outcome 'r1=0, r2=0'"],
  ["Passing a message", "litmus 'data=1; flag=1 || while (flag==0); print data'"],
  ["A lost update", "litmus 'x=x+1 || x=x+1' --model sc"],

  ["Access time", "calc amat --hit-time 1ns --miss-rate 5% --miss-penalty 100ns"],
  ["Two levels", "calc amat --times 1ns,10ns,500ns --hit-rates 0.8,0.9"],
  ["CPI with stalls", "calc cpi --base-cpi 1 --mpi 2% --penalty 100ns --clock 4GHz"],
  ["With a TLB", "calc eat --tlb-hit 80% --tlb-time 20ns --memory-time 100ns"],
  ["Amdahl's law", "calc amdahl --parallel 80% --processors 8"],
  ["A torus", "calc network torus --nodes 64"],
  ["GPU occupancy", "calc occupancy --gpu a100.yaml --threads 256 --registers 34"],
  ["", "calc table-load --virtual-bits 32 --page 8KB --entry-time 100ns --run-time 100ms"],
  ["", "calc speedup --serial-time 100 --parallel-time 30 --processors 8"],
  ["", "calc gustafson --serial 10% --processors 16"],
  ["", "calc sun-ni --serial 10% --processors 16 --growth 64"],
  ["", "calc global-sum --cores 1024"],
  ["", "calc directory --nodes 256 --line 64"],
  ["", "calc bsp --work 100 --gap 2 --words 10 --barrier 50"],
  ["", "calc logp --latency 6 --overhead 2 --gap 4 --messages 5"],
  ["", "calc grid --size 76x62 --block 16x16"],
  ["", "calc warps --size 76x62 --block 16x16"],
  ["", "calc roofline --peak 8000 --bandwidth 300 --flops 2 --bytes 8"],

  ["Run the sample", `run -c 2way.yaml ${SAMPLE_TRACE}`],
  ["Why it misses", `run --cache 1K --line 16 --ways 2 --classify ${SAMPLE_TRACE}`],
  [
    "Sweep sizes and ways",
    `sweep --vary size=64..2K --vary ways=1,2,4 --line 16 --cores 1 ${SAMPLE_TRACE}`,
  ],
  ["Compare protocols", `sweep --vary protocol=msi,mesi,dragon ${SAMPLE_TRACE}`],

  ["Which cache is it?", "infer --seq '0 4 8 16 64 128' --hit-rate 1/2"],
  ["Verify MOESI", "verify moesi"],
  ["The bundled machines", "config"],
];

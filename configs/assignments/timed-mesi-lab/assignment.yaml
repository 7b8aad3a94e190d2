# In the style of NUS's CS4223 and IIT Delhi's COL216: four cores under MESI, each with a trace of
# its own, in which 0 loads, 1 stores, and 2 computes for so many cycles.
#
# The core with the lowest clock goes next, the lowest numbered among equals, and its reference
# takes effect at once. A look-up takes 1 cycle. A miss or an upgrade then waits for the bus, and
# holds it to its end: 100 cycles to read memory, 16 for another cache's copy, and 2 to upgrade.
# Write-backs are buffered, and cost nothing.
version: 1
name: Timed MESI lab
tasks:
  - name: Simulator
    kind: simulator
    files: [coherence.c]
    also: ['*.h']
    build: gcc -O2 -o coherence coherence.c
    run: ./coherence {program} {cache} {ways} {line}  # it reads PROGRAM_0.data to PROGRAM_3.data
    format: nus
    machine: {protocol: mesi, cache: 256, line: 32, ways: 2, coherence.latency.transfer: 16,
              coherence.latency.upgrade: 2}
    counters:
      compute_cycles: 'core {core}: ... computing {}'
      bus_wait_cycles: {pattern: 'core {core}: ... waiting {}', tolerance: 1%}
      cycles: {pattern: 'core {core}: ... cycles {}', tolerance: 1%}
      miss_rate: 'core {core}: ... miss rate {}'
      writebacks: 'core {core}: ... write-backs {}'
      invalidations: 'core {core}: ... invalidated {}'
      elapsed_cycles: {pattern: 'elapsed: {}', tolerance: 1%, weight: 2}
      bus.transactions: 'bus transactions: {}'
    cases:
      - name: a stencil
        trace: [stencil_0.data, stencil_1.data, stencil_2.data, stencil_3.data]
        with: {program: stencil}
        points: 5
      - name: a queue
        trace: &queue [queue_0.data, queue_1.data, queue_2.data, queue_3.data]
        with: {program: queue}
        points: 5
      - {hidden: true, trace: *queue, with: {program: queue}, points: 10,
         machine: {cache: 128, line: 16, ways: 1}}

# In the style of Johns Hopkins's Computer System Fundamentals: one cache, under each write policy,
# built by the student's own Makefile from C or C++.
#
# A look-up takes 1 cycle, and each word of 4 bytes that goes to or from memory takes 100. Cycles
# may be out by 10%, since there is more than one fair way to count them.
version: 1
name: Cycles lab
tasks:
  - name: Simulator
    kind: simulator
    files: [Makefile]
    also: ['*.c', '*.cpp', '*.h', '*.hpp']
    build: make csim
    run: ./csim {sets} {ways} {line} {allocate} {write} {replacement}  # it reads standard input
    format: jhu
    machine: {cache: 1K, line: 16, ways: 4, memory.latency: 0, memory.word_latency: 100,
              conventions.write_buffer: false}
    counters:
      reads: 'loads: {}'
      writes: 'stores: {}'
      read_hits: {pattern: 'load hits: {}', weight: 2}
      write_hits: {pattern: 'store hits: {}', weight: 2}
      cycles: {pattern: 'cycles: {}', tolerance: 10%, weight: 2}
    cases:
      - {name: write-back, random: 5000, points: 4}
      - {name: write-through, random: 5000, machine: {write: through, allocate: yes}, points: 4}
      - {name: no allocation, random: 5000, machine: {write: through, allocate: no}, points: 4}
      - {hidden: true, random: 100000, machine: {replacement: fifo, line: 64}, points: 4}
      - {name: lines of 12 bytes, with: {line: 12}, status: error}
      - {name: lines of 2 bytes, with: {line: 2}, status: error}
      - {name: 3 sets, with: {sets: 3}, status: error}
      - {name: write-back without allocation, with: {allocate: no}, status: error}

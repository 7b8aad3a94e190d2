# In the style of NC State's ECE 463: one or two write-back LRU caches, with stream buffers on the
# last. A size or a count of 0 leaves that part out.
#
# A dirty victim goes down before its replacement is fetched. Each access also looks in the buffers:
# the most recently used one that has the block moves past it and refills, and if none has it and
# the cache missed, the least recently used starts at the next block. A miss that a buffer serves
# is not counted as one.
version: 1
name: Hierarchy lab
tasks:
  - name: Simulator
    kind: simulator
    files: [sim.c]
    also: ['*.h']
    build: gcc -O2 -o sim sim.c
    run: ./sim {line} {L1.size} {L1.ways} {L2.size} {L2.ways} {buffers} {depth} {trace}
    format: plain
    counters:
      L1.reads: 'L1 reads: {}'
      L1.writes: 'L1 writes: {}'
      L1 read misses: {counter: read_misses - read_stream_hits, pattern: 'L1 read misses: {}'}
      L1 write misses: {counter: write_misses - write_stream_hits, pattern: 'L1 write misses: {}'}
      L1 miss rate: {counter: (misses - stream_hits) / accesses, pattern: 'L1 miss rate: {}', digits: 4}
      L1.writebacks: 'L1 write-backs: {}'
      L2.reads: 'L2 reads: {}'
      L2.writes: 'L2 writes: {}'
      L2 read misses: {counter: L2.read_misses - L2.read_stream_hits, pattern: 'L2 read misses: {}'}
      L2 write misses: {counter: L2.write_misses - L2.write_stream_hits,
                        pattern: 'L2 write misses: {}'}
      L2 miss rate: {counter: (L2.misses - L2.stream_hits) / L2.accesses,
                     pattern: 'L2 miss rate: {}', digits: 4}
      L2.writebacks: 'L2 write-backs: {}'
      prefetches: {counter: L1.prefetches + L2.prefetches, pattern: 'prefetches: {}'}
      traffic: {counter: memory.reads + memory.writes, pattern: 'memory traffic: {}'}
      L1.contents: {pattern: 'L1 at the end ... set {set}: {}', weight: 3}
      L2.contents: {pattern: 'L2 at the end ... set {set}: {}', weight: 3}
      L1.stream_contents: {pattern: 'buffers at the end ... {}', weight: 2}
      L2.stream_contents: {pattern: 'buffers at the end ... {}', weight: 2}
    cases:
      - {name: one cache, random: 5000, machine: {cache: 512, line: 16, ways: 2},
         with: {buffers: 0, depth: 0}, points: 4}
      - {name: two caches, random: 5000, machine: two-levels.yaml,
         with: {buffers: 0, depth: 0}, points: 4}
      - {name: buffers on L1, trace: walks.trace, with: {buffers: 4, depth: 2}, points: 4,
         machine: {cache: 256, line: 16, ways: 1, L1.streams.count: 4, L1.streams.depth: 2}}
      - {name: buffers on L2, trace: walks.trace, with: {buffers: 3, depth: 4}, points: 4,
         machine: {config: two-levels.yaml, L2.streams.count: 3, L2.streams.depth: 4}}
      - {hidden: true, random: 100000, with: {buffers: 2, depth: 3}, points: 4,
         machine: {config: two-levels.yaml, ways: 4, L2.streams.count: 2, L2.streams.depth: 3}}

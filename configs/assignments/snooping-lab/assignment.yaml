# In the style of NC State's ECE 506: private LRU caches on a bus, under MSI, MESI and Dragon.
#
# MSI has no BusUpgr. Only under MESI does a clean copy answer a miss. A flush under MSI or MESI
# also writes memory, so it counts as a write-back; under Dragon the line's owner keeps that debt.
# As when outputs are compared by diff, a run earns its points only if all of it is right.
version: 1
name: Snooping lab
tasks:
  - name: Protocols
    kind: simulator
    files: [smp.c]
    also: ['*.h']
    build: gcc -O2 -o smp smp.c
    run: ./smp {cache} {ways} {line} {cores} {protocol} {trace}
    format: plain
    machine: {cache: 1K, line: 32, ways: 2, cores: 4}
    credit: all
    counters:
      reads: 'cache {core} ... reads: {}'
      read_misses: 'cache {core} ... read misses: {}'
      writes: 'cache {core} ... writes: {}'
      write_misses: 'cache {core} ... write misses: {}'
      miss_rate: {pattern: 'cache {core} ... miss rate: {}%', digits: 4}
      write-backs: {counter: writebacks + flushes, pattern: 'cache {core} ... write-backs: {}'}
      transfers: 'cache {core} ... transfers: {}'
      interventions: 'cache {core} ... interventions: {}'
      invalidations: 'cache {core} ... invalidations: {}'
      flushes: 'cache {core} ... flushes: {}'
      bus_rdx: 'cache {core} ... BusRdX: {}'
    cases:
      - {name: MSI, random: 5000, points: 4,
         machine: {protocol: msi, coherence.upgrade: false, coherence.supplier: memory}}
      - {name: MESI, random: 5000, machine: {protocol: mesi}, points: 4}
      - {hidden: true, random: 100000, machine: {protocol: mesi, cores: 8, ways: 4}, points: 4}
      - name: Dragon
        random: 5000
        points: 4
        machine: {protocol: dragon, coherence.supplier: dirty}
        counters: &dragon
          misses: 'cache {core} ... misses in all: {}'
          writebacks: 'cache {core} ... write-backs: {}'
          transfers: 'cache {core} ... transfers: {}'
          interventions: 'cache {core} ... interventions: {}'
          flushes: 'cache {core} ... flushes: {}'
          bus_upd: 'cache {core} ... BusUpd: {}'
      - {hidden: true, random: 100000, points: 4, counters: *dragon,
         machine: {protocol: dragon, coherence.supplier: dirty, cores: 8, line: 64}}

version: 1
caches:
  - {name: L1, size: 256, line: 32, ways: 2}
  - {name: L2, size: 768, line: 32, ways: 3}

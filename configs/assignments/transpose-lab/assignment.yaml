# Transpose a 32x32 matrix with few misses in a small direct-mapped cache.
version: 1
name: Transpose lab
tasks:
  - name: Transpose
    kind: kernel
    files: [transpose.c]
    provide: [driver.c]
    compiler: clang
    flags: -O1 -fno-vectorize
    record: --only-in transpose
    expect: correct {token}
    machine: {cache: 1K, line: 32, ways: 1}
    counter: misses
    stack: 192  # bytes that are left out: room for variables, but not for a block of the matrix
    cases:
      - {name: 32x32, full: 300, zero: 600, least: 512, points: 8, leaderboard: true}

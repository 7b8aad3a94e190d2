# Counts as Cachegrind does with --I1=32768,8,64 --D1=32768,8,64 --LL=8388608,16,64. Left to itself,
# Cachegrind takes the host's sizes; give the same with --set, as in --set D1.size=48K.
version: 1
caches:
  - {name: I1, holds: instructions, level: 1, size: 32KiB, line: 64, ways: 8}
  - {name: D1, holds: data, level: 1, size: 32KiB, line: 64, ways: 8}
  - {name: LL, level: 2, size: 8MiB, line: 64, ways: 16}
cores: 1 # all threads share its caches
conventions: {straddle: once}

id: ts-range
valid:
  - r = range(1, n)
invalid:
  - for (const i of range(n + 1)) use(i)

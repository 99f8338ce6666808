id: ts-enumerate
valid:
  - e = enumerate(xs, 1)
invalid:
  - for (const [i, x] of enumerate(xs)) use(i, x)

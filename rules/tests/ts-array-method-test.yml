id: ts-array-method
valid:
  - ok = seen.has(1)
invalid:
  - ok = seen.every((x) => x > 0)

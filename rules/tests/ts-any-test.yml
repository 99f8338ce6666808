id: ts-any
valid:
  - r = x.some(isOdd)
invalid:
  - r = x.any(isOdd)

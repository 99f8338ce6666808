id: ts-all
valid:
  - r = x.every(isOdd)
invalid:
  - r = x.all(isOdd)

id: ts-contains
valid:
  - found = pairs.contains([1, 2])
  - r = x.includes(y)
invalid:
  - r = x.contains(y)

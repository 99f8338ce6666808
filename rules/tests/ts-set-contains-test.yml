id: ts-set-contains
valid:
  - r = x.has(y)
invalid:
  - r = x.contains(y)

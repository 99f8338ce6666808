id: ts-contains
valid:
  - r = x.includes(y)
invalid:
  - r = x.contains(y)

id: ts-map-contains
valid:
  - r = x.has(y)
invalid:
  - r = x.containsKey(y)

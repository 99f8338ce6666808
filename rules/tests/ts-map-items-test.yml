id: ts-map-items
valid:
  - r = x.entries()
invalid:
  - r = x.items()

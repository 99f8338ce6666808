id: ts-lower
valid:
  - x.lower()
  - r = x.toLowerCase()
invalid:
  - r = x.lower()

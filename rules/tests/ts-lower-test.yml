id: ts-lower
valid:
  - r = x.toLowerCase()
invalid:
  - r = x.lower()

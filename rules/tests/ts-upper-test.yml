id: ts-upper
valid:
  - x.upper()
  - r = x.toUpperCase()
invalid:
  - r = x.upper()

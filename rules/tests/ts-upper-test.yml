id: ts-upper
valid:
  - r = x.toUpperCase()
invalid:
  - r = x.upper()

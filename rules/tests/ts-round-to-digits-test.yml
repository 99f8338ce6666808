id: ts-round-to-digits
valid:
  - x = Math.round(area)
  - x = Math.round(area, digits)
invalid:
  - x = Math.round(area, 2)

id: ts-round-to-whole
valid:
  - x = Math.round(area, 1)
invalid:
  - x = Math.round(area, 0)

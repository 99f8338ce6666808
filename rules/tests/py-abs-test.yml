id: py-abs
valid:
  - "abs(a)"
invalid:
  - "gap = Math.abs(a - b)"

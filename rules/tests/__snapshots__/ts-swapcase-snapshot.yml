id: ts-swapcase
snapshots:
  s = text.swapcase():
    fixed: "s = text.replace(/\\p{L}/gu, (c) => (c === c.toUpperCase() ? c.toLowerCase() : c.toUpperCase()))"
    labels:
    - source: text.swapcase()
      style: primary
      start: 4
      end: 19

id: py-abs
snapshots:
  gap = Math.abs(a - b):
    fixed: gap = abs(a - b)
    labels:
    - source: Math.abs(a - b)
      style: primary
      start: 6
      end: 21

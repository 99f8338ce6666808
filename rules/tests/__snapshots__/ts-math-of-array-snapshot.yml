id: ts-math-of-array
snapshots:
  m = max(sizes):
    fixed: m = Math.max(...sizes)
    labels:
    - source: max(sizes)
      style: primary
      start: 4
      end: 14

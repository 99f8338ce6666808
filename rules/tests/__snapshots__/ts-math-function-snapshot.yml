id: ts-math-function
snapshots:
  d = abs(a - b):
    fixed: d = Math.abs(a - b)
    labels:
    - source: abs(a - b)
      style: primary
      start: 4
      end: 14

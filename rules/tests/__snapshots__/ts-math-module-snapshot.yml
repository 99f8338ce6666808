id: ts-math-module
snapshots:
  r = math.sqrt(x):
    fixed: r = Math.sqrt(x)
    labels:
    - source: math.sqrt
      style: primary
      start: 4
      end: 13

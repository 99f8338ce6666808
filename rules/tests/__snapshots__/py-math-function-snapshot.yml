id: py-math-function
snapshots:
  low = Math.floor(x / 2):
    fixed: low = math.floor(x / 2)
    labels:
    - source: Math.floor(x / 2)
      style: primary
      start: 6
      end: 23

id: ts-any
snapshots:
  r = x.any(isOdd):
    fixed: r = x.some(isOdd)
    labels:
    - source: x.any(isOdd)
      style: primary
      start: 4
      end: 16

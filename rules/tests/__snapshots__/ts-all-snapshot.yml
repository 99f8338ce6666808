id: ts-all
snapshots:
  r = x.all(isOdd):
    fixed: r = x.every(isOdd)
    labels:
    - source: x.all(isOdd)
      style: primary
      start: 4
      end: 16

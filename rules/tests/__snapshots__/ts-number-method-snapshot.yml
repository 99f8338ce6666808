id: ts-number-method
snapshots:
  n = x.floor():
    fixed: n = Math.floor(x)
    labels:
    - source: x.floor()
      style: primary
      start: 4
      end: 13

id: ts-array-size
snapshots:
  n = xs.size:
    fixed: n = xs.length
    labels:
    - source: xs.size
      style: primary
      start: 4
      end: 11
  n = xs.size():
    fixed: n = xs.length
    labels:
    - source: xs.size()
      style: primary
      start: 4
      end: 13

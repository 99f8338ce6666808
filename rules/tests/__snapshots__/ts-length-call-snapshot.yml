id: ts-length-call
snapshots:
  n = xs.length():
    fixed: n = xs.length
    labels:
    - source: xs.length()
      style: primary
      start: 4
      end: 15

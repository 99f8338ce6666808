id: ts-set-contains
snapshots:
  r = x.contains(y):
    fixed: r = x.has(y)
    labels:
    - source: x.contains(y)
      style: primary
      start: 4
      end: 17

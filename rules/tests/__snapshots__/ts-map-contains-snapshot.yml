id: ts-map-contains
snapshots:
  r = x.containsKey(y):
    fixed: r = x.has(y)
    labels:
    - source: x.containsKey(y)
      style: primary
      start: 4
      end: 20

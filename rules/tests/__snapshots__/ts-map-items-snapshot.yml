id: ts-map-items
snapshots:
  r = x.items():
    fixed: r = x.entries()
    labels:
    - source: x.items()
      style: primary
      start: 4
      end: 13

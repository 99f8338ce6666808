id: ts-lower
snapshots:
  r = x.lower():
    fixed: r = x.toLowerCase()
    labels:
    - source: x.lower()
      style: primary
      start: 4
      end: 13

id: ts-upper
snapshots:
  r = x.upper():
    fixed: r = x.toUpperCase()
    labels:
    - source: x.upper()
      style: primary
      start: 4
      end: 13

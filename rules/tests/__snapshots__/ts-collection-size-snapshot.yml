id: ts-collection-size
snapshots:
  n = seen.length:
    fixed: n = seen.size
    labels:
    - source: seen.length
      style: primary
      start: 4
      end: 15

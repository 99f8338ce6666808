id: ts-sum
snapshots:
  t = sum(rows.map(size)):
    fixed: t = rows.map(size).reduce((total, item) => total + item, 0)
    labels:
    - source: sum(rows.map(size))
      style: primary
      start: 4
      end: 23
  t = sum(sizes):
    fixed: t = sizes.reduce((total, item) => total + item, 0)
    labels:
    - source: sum(sizes)
      style: primary
      start: 4
      end: 14

id: ts-array-sum
snapshots:
  t = sizes.sum():
    fixed: t = sizes.reduce((total, item) => total + item, 0)
    labels:
    - source: sizes.sum()
      style: primary
      start: 4
      end: 15

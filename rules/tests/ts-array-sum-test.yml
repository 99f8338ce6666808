id: ts-array-sum
valid:
  - t = rows.sum(size)
invalid:
  - t = sizes.sum()

id: ts-sorted-by
valid:
  - s = sorted(rows, (row) => row.id)
invalid:
  - s = sorted(rows, (a, b) => a.id - b.id)

id: ts-sum
valid:
  - t = sum(a, b)
  - t = sum(...sizes)
invalid:
  - t = sum(sizes)
  - t = sum(rows.map(size))

id: ts-extend
valid:
  - xs.extend(...ys)
invalid:
  - xs.extend(ys)

id: ts-array-size
valid:
  - n = xs.length
invalid:
  - n = xs.size
  - n = xs.size()

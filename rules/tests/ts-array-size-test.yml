id: ts-array-size
valid:
  - xs.size = 0
  - n = xs.length
invalid:
  - n = xs.size
  - n = xs.size()

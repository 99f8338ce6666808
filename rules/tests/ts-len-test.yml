id: ts-len
valid:
  - n = len(a, b)
  - n = len(a || b)
invalid:
  - n = len(items)

id: ts-len-of-collection
valid:
  - n = len(a, b)
invalid:
  - n = len(seen)

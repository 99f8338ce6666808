id: ts-list
valid:
  - a = list(x, y)
invalid:
  - a = list(seen)

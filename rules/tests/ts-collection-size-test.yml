id: ts-collection-size
valid:
  - n = seen.length()
invalid:
  - n = seen.length

id: ts-sorted-numbers
valid:
  - s = sorted(sizes, key)
invalid:
  - s = sorted(sizes)

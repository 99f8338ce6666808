id: ts-sorted-result
valid:
  - s = sorted(sizes)
invalid:
  - s = sorted(sizes.filter(isOdd))

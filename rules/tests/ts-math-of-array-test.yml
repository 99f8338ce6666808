id: ts-math-of-array
valid:
  - m = max(...sizes)
invalid:
  - m = max(sizes)

id: ts-math-function
valid:
  - d = Math.abs(a)
  - d = round(a)
invalid:
  - d = abs(a - b)

id: ts-parse-number-in-base
valid:
  - n = parseInt(a, 2)
invalid:
  - n = parseInt(a / b, 10)

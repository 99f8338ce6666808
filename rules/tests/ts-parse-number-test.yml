id: ts-parse-number
valid:
  - n = parse(a / b)
invalid:
  - n = parseInt(a / b)

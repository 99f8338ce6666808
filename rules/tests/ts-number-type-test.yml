id: ts-number-type
valid:
  - 'let n: Int = 1'
invalid:
  - 'let n: int = 1'

id: ts-boolean-type
valid:
  - let b = bool
invalid:
  - 'let b: bool = true'

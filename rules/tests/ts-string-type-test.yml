id: ts-string-type
valid:
  - let s = str
invalid:
  - 'let s: str = ""'

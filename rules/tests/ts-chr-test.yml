id: ts-chr
valid:
  - c = chr(a, b)
invalid:
  - c = chr(n + 97)

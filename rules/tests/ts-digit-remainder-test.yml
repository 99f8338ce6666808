id: ts-digit-remainder
valid:
  - text = format % name
invalid:
  - odd = digit % 2

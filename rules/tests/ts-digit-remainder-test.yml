id: ts-digit-remainder
valid:
  - text = template % 3
  - text = format % name
invalid:
  - odd = digit % 2

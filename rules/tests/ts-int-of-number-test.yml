id: ts-int-of-number
valid:
  - n = int(text, 2)
  - n = int("1")
invalid:
  - n = int(total / 2)

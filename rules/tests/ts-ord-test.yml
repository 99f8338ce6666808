id: ts-ord
valid:
  - n = ord(a + b)
invalid:
  - n = ord(c)
  - n = ord("a")

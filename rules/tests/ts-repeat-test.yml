id: ts-repeat
valid:
  - n = "2" * width
  - n = size * 2
invalid:
  - line = "-" * width

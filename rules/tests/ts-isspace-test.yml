id: ts-isspace
valid:
  - ok = isspace(text)
  - text.isspace()
invalid:
  - ok = text.isspace()

id: ts-isdigit
valid:
  - ok = isdigit(text)
  - text.isdigit()
invalid:
  - ok = text.isdigit()

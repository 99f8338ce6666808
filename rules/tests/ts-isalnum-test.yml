id: ts-isalnum
valid:
  - ok = isalnum(text)
  - text.isalnum()
invalid:
  - ok = text.isalnum()

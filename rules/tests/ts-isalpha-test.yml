id: ts-isalpha
valid:
  - ok = isalpha(text)
  - text.isalpha()
invalid:
  - ok = text.isalpha()

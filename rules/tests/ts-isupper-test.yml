id: ts-isupper
valid:
  - ok = isupper(text)
  - text.isupper()
invalid:
  - ok = text.isupper()

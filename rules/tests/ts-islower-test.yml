id: ts-islower
valid:
  - ok = islower(text)
  - text.islower()
invalid:
  - ok = text.islower()

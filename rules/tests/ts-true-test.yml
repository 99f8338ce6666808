id: ts-true
valid:
  - x = true
  - x = True.value
invalid:
  - x = True

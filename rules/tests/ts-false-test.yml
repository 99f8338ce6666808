id: ts-false
valid:
  - x = false
  - x = False.value
invalid:
  - x = False

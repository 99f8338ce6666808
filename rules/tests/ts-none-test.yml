id: ts-none
valid:
  - x = null
  - x = None.value
invalid:
  - x = None

id: ts-none
valid:
  - missing = x === None
  - x = null
  - x = None.value
invalid:
  - x = None

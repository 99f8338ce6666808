id: ts-number-method
valid:
  - n = x.toFixed()
  - x.floor()
invalid:
  - n = x.floor()

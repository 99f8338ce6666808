id: ts-add-condition
valid:
  - n = count + (a - b)
  - n = count * (a === b)
invalid:
  - n = count + (a === b)

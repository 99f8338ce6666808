id: ts-length-call
valid:
  - n = xs.length
invalid:
  - n = xs.length()

id: ts-rstrip
valid:
  - x.rstrip()
  - r = x.trimEnd()
invalid:
  - r = x.rstrip()

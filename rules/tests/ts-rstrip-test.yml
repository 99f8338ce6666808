id: ts-rstrip
valid:
  - r = x.trimEnd()
invalid:
  - r = x.rstrip()

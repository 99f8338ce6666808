id: ts-lstrip
valid:
  - x.lstrip()
  - r = x.trimStart()
invalid:
  - r = x.lstrip()

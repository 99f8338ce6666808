id: ts-lstrip
valid:
  - r = x.trimStart()
invalid:
  - r = x.lstrip()

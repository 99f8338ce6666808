id: py-lstrip
valid:
  - x.trimStart()
  - "name.lstrip()"
  - "name.trimStart(locale)"
invalid:
  - "shown = name.trimStart()"
  - "shown = name.trimLeft()"

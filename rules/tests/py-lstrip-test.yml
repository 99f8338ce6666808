id: py-lstrip
valid:
  - "name.lstrip()"
  - "name.trimStart(locale)"
invalid:
  - "shown = name.trimStart()"
  - "shown = name.trimLeft()"

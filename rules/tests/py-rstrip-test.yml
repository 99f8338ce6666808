id: py-rstrip
valid:
  - x.trimEnd()
  - "name.rstrip()"
  - "name.trimEnd(locale)"
invalid:
  - "shown = name.trimEnd()"
  - "shown = name.trimRight()"

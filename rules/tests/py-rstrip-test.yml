id: py-rstrip
valid:
  - "name.rstrip()"
  - "name.trimEnd(locale)"
invalid:
  - "shown = name.trimEnd()"
  - "shown = name.trimRight()"

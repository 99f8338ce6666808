id: py-upper
valid:
  - x.toUpperCase()
  - "name.upper()"
  - "name.toUpperCase(locale)"
invalid:
  - "shown = name.toUpperCase()"

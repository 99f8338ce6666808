id: py-upper
valid:
  - "name.upper()"
  - "name.toUpperCase(locale)"
invalid:
  - "shown = name.toUpperCase()"

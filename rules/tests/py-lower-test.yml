id: py-lower
valid:
  - "name.lower()"
  - "name.toLowerCase(locale)"
invalid:
  - "shown = name.toLowerCase()"

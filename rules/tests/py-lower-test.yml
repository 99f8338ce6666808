id: py-lower
valid:
  - x.toLowerCase()
  - "name.lower()"
  - "name.toLowerCase(locale)"
invalid:
  - "shown = name.toLowerCase()"

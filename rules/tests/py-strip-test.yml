id: py-strip
valid:
  - x.trim()
  - "name.strip()"
  - "name.trim(locale)"
invalid:
  - "shown = name.trim()"

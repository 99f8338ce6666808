id: py-strip
valid:
  - "name.strip()"
  - "name.trim(locale)"
invalid:
  - "shown = name.trim()"

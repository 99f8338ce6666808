id: ts-strip
valid:
  - x.strip()
  - r = x.trim()
invalid:
  - r = x.strip()

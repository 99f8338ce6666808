id: ts-strip
valid:
  - r = x.trim()
invalid:
  - r = x.strip()

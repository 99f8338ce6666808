id: py-length
valid:
  - "len(items)"
  - "items.length = 0"
  - "items.length()"
invalid:
  - "count = items.length"
  - "last = self.rows.size - 1"

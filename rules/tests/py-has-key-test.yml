id: py-has-key
valid:
  - "found = key in table"
  - "count = table.has(key) + 1"
invalid:
  - "found = table.has(key)"
  - "found = table.containsKey(row.id)"

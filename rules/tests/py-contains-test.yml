id: py-contains
valid:
  - "found = x in items"
  - "count = items.includes(x) + 1"
  - "found = items.includes(a or b)"
  - "found = load().includes(x)"
invalid:
  - "found = items.includes(x)"
  - "if not self.rows.contains(a + 1):\n    pass"

id: py-is-empty
valid:
  - "done = not items"
  - "count = items.isEmpty() + 1"
invalid:
  - "done = items.isEmpty()"

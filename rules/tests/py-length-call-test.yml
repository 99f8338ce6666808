id: py-length-call
valid:
  - "len(items)"
  - "items.size(1)"
invalid:
  - "count = items.size()"
  - "count = name.length()"

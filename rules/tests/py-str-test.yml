id: py-str
valid:
  - "str(count)"
  - "count.toString(2)"
invalid:
  - "text = count.toString()"

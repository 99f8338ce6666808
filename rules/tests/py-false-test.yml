id: py-false
valid:
  - "value = False"
  - "where(false())"
  - "sql.false"
invalid:
  - "value = false"
  - "run(quiet=false)"

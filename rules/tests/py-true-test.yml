id: py-true
valid:
  - "value = True"
  - "where(true())"
  - "sql.true"
invalid:
  - "value = true"
  - "run(quiet=true)"

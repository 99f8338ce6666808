id: py-none
valid:
  - "value = None"
  - "where(null())"
  - "sql.null"
invalid:
  - "value = null"
  - "value = nil"
  - "run(quiet=null)"

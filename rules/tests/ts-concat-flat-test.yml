id: ts-concat-flat
valid:
  - all = [].concat(rows)
invalid:
  - all = [].concat(...rows)

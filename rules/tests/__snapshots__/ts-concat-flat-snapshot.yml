id: ts-concat-flat
snapshots:
  "all = [].concat(...rows)":
    fixed: all = rows.flat()
    labels:
    - source: "[].concat(...rows)"
      style: primary
      start: 6
      end: 24

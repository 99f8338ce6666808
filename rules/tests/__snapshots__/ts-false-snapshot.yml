id: ts-false
snapshots:
  x = False:
    fixed: x = false
    labels:
    - source: "False"
      style: primary
      start: 4
      end: 9

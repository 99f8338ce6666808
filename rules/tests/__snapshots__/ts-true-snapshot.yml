id: ts-true
snapshots:
  x = True:
    fixed: x = true
    labels:
    - source: "True"
      style: primary
      start: 4
      end: 8

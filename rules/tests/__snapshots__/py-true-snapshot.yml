id: py-true
snapshots:
  run(quiet=true):
    fixed: run(quiet=True)
    labels:
    - source: "true"
      style: primary
      start: 10
      end: 14
  value = true:
    fixed: value = True
    labels:
    - source: "true"
      style: primary
      start: 8
      end: 12

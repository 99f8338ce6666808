id: py-false
snapshots:
  run(quiet=false):
    fixed: run(quiet=False)
    labels:
    - source: "false"
      style: primary
      start: 10
      end: 15
  value = false:
    fixed: value = False
    labels:
    - source: "false"
      style: primary
      start: 8
      end: 13

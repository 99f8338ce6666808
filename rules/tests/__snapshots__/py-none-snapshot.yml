id: py-none
snapshots:
  run(quiet=null):
    fixed: run(quiet=None)
    labels:
    - source: "null"
      style: primary
      start: 10
      end: 14
  value = nil:
    fixed: value = None
    labels:
    - source: nil
      style: primary
      start: 8
      end: 11
  value = null:
    fixed: value = None
    labels:
    - source: "null"
      style: primary
      start: 8
      end: 12

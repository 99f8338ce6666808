id: ts-none
snapshots:
  x = None:
    fixed: x = null
    labels:
    - source: None
      style: primary
      start: 4
      end: 8

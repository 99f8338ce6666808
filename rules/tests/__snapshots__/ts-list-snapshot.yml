id: ts-list
snapshots:
  a = list(seen):
    fixed: a = Array.from(seen)
    labels:
    - source: list(seen)
      style: primary
      start: 4
      end: 14

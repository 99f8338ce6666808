id: ts-len-of-collection
snapshots:
  n = len(seen):
    fixed: n = seen.size
    labels:
    - source: len(seen)
      style: primary
      start: 4
      end: 13

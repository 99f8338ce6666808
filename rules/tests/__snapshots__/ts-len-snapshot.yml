id: ts-len
snapshots:
  n = len(items):
    fixed: n = items.length
    labels:
    - source: len(items)
      style: primary
      start: 4
      end: 14

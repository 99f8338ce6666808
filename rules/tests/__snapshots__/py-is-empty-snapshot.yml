id: py-is-empty
snapshots:
  done = items.isEmpty():
    fixed: done = not items
    labels:
    - source: items.isEmpty()
      style: primary
      start: 7
      end: 22
    - source: done = items.isEmpty()
      style: secondary
      start: 0
      end: 22

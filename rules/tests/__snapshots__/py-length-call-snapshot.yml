id: py-length-call
snapshots:
  count = items.size():
    fixed: count = len(items)
    labels:
    - source: items.size()
      style: primary
      start: 8
      end: 20
  count = name.length():
    fixed: count = len(name)
    labels:
    - source: name.length()
      style: primary
      start: 8
      end: 21

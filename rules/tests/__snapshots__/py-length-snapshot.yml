id: py-length
snapshots:
  count = items.length:
    fixed: count = len(items)
    labels:
    - source: items.length
      style: primary
      start: 8
      end: 20
  last = self.rows.size - 1:
    fixed: last = len(self.rows) - 1
    labels:
    - source: self.rows.size
      style: primary
      start: 7
      end: 21

id: py-contains
snapshots:
  found = items.includes(x):
    fixed: found = x in items
    labels:
    - source: items.includes(x)
      style: primary
      start: 8
      end: 25
    - source: found = items.includes(x)
      style: secondary
      start: 0
      end: 25
  "if not self.rows.contains(a + 1):\n    pass":
    fixed: |-
      if not a + 1 in self.rows:
          pass
    labels:
    - source: self.rows.contains(a + 1)
      style: primary
      start: 7
      end: 32
    - source: not self.rows.contains(a + 1)
      style: secondary
      start: 3
      end: 32

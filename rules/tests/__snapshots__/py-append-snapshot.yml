id: py-append
snapshots:
  items.push(1):
    fixed: items.append(1)
    labels:
    - source: items.push(1)
      style: primary
      start: 0
      end: 13
    - source: items.push(1)
      style: secondary
      start: 0
      end: 13
  self.rows.add(a + b):
    fixed: self.rows.append(a + b)
    labels:
    - source: self.rows.add(a + b)
      style: primary
      start: 0
      end: 20
    - source: self.rows.add(a + b)
      style: secondary
      start: 0
      end: 20

id: py-has-key
snapshots:
  found = table.containsKey(row.id):
    fixed: found = row.id in table
    labels:
    - source: table.containsKey(row.id)
      style: primary
      start: 8
      end: 33
    - source: found = table.containsKey(row.id)
      style: secondary
      start: 0
      end: 33
  found = table.has(key):
    fixed: found = key in table
    labels:
    - source: table.has(key)
      style: primary
      start: 8
      end: 22
    - source: found = table.has(key)
      style: secondary
      start: 0
      end: 22

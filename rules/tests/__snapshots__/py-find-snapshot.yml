id: py-find
snapshots:
  at = name.indexOf(part):
    fixed: at = name.find(part)
    labels:
    - source: name.indexOf(part)
      style: primary
      start: 5
      end: 23

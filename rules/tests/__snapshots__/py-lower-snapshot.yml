id: py-lower
snapshots:
  shown = name.toLowerCase():
    fixed: shown = name.lower()
    labels:
    - source: name.toLowerCase()
      style: primary
      start: 8
      end: 26

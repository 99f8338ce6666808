id: py-upper
snapshots:
  shown = name.toUpperCase():
    fixed: shown = name.upper()
    labels:
    - source: name.toUpperCase()
      style: primary
      start: 8
      end: 26

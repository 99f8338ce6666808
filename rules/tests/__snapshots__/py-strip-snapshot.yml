id: py-strip
snapshots:
  shown = name.trim():
    fixed: shown = name.strip()
    labels:
    - source: name.trim()
      style: primary
      start: 8
      end: 19

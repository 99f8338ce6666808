id: ts-strip
snapshots:
  r = x.strip():
    fixed: r = x.trim()
    labels:
    - source: x.strip()
      style: primary
      start: 4
      end: 13

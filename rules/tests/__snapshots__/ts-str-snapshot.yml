id: ts-str
snapshots:
  s = str(n + 1):
    fixed: s = String(n + 1)
    labels:
    - source: str(n + 1)
      style: primary
      start: 4
      end: 14

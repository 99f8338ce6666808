id: ts-float
snapshots:
  x = float(text):
    fixed: x = Number(text)
    labels:
    - source: float(text)
      style: primary
      start: 4
      end: 15

id: ts-parse-number
snapshots:
  n = parseInt(a / b):
    fixed: n = parseInt(String(a / b))
    labels:
    - source: parseInt(a / b)
      style: primary
      start: 4
      end: 19

id: ts-parse-number-in-base
snapshots:
  "n = parseInt(a / b, 10)":
    fixed: n = parseInt(String(a / b), 10)
    labels:
    - source: parseInt(a / b, 10)
      style: primary
      start: 4
      end: 23

id: ts-number-type
snapshots:
  "let n: int = 1":
    fixed: "let n: number = 1"
    labels:
    - source: int
      style: primary
      start: 7
      end: 10

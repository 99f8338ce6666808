id: ts-boolean-type
snapshots:
  "let b: bool = true":
    fixed: "let b: boolean = true"
    labels:
    - source: bool
      style: primary
      start: 7
      end: 11

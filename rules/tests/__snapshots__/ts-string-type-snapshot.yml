id: ts-string-type
snapshots:
  "let s: str = \"\"":
    fixed: "let s: string = \"\""
    labels:
    - source: str
      style: primary
      start: 7
      end: 10

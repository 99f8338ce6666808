id: ts-repeat
snapshots:
  line = "-" * width:
    fixed: line = "-".repeat(width)
    labels:
    - source: "\"-\" * width"
      style: primary
      start: 7
      end: 18

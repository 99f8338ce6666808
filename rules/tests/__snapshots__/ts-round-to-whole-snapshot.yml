id: ts-round-to-whole
snapshots:
  "x = Math.round(area, 0)":
    fixed: x = Math.round(area)
    labels:
    - source: Math.round(area, 0)
      style: primary
      start: 4
      end: 23

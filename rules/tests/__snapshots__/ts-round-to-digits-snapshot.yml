id: ts-round-to-digits
snapshots:
  "x = Math.round(area, 2)":
    fixed: x = Number(area.toFixed(2))
    labels:
    - source: Math.round(area, 2)
      style: primary
      start: 4
      end: 23

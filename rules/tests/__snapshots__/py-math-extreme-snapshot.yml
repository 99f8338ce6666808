id: py-math-extreme
snapshots:
  "top = Math.max(a, b + 1)":
    fixed: top = max(a, b + 1)
    labels:
    - source: Math.max(a, b + 1)
      style: primary
      start: 6
      end: 24

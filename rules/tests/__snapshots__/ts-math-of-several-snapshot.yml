id: ts-math-of-several
snapshots:
  "m = max(a, b)":
    fixed: m = Math.max(a, b)
    labels:
    - source: max
      style: primary
      start: 4
      end: 7
    - source: max(a, b)
      style: secondary
      start: 4
      end: 13
  m = min(...sizes):
    fixed: m = Math.min(...sizes)
    labels:
    - source: min
      style: primary
      start: 4
      end: 7
    - source: min(...sizes)
      style: secondary
      start: 4
      end: 17

id: ts-sorted-by
snapshots:
  "s = sorted(rows, (a, b) => a.id - b.id)":
    fixed: s = Array.from(rows).sort((a, b) => a.id - b.id)
    labels:
    - source: sorted(rows, (a, b) => a.id - b.id)
      style: primary
      start: 4
      end: 39
    - source: b
      style: secondary
      start: 21
      end: 22
    - source: b
      style: secondary
      start: 21
      end: 22

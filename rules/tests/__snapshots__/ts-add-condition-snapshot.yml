id: ts-add-condition
snapshots:
  n = count + (a === b):
    fixed: n = count + Number(a === b)
    labels:
    - source: (a === b)
      style: primary
      start: 12
      end: 21
    - source: +
      style: secondary
      start: 10
      end: 11
    - source: count + (a === b)
      style: secondary
      start: 4
      end: 21
    - source: ===
      style: secondary
      start: 15
      end: 18

id: ts-sorted-numbers
snapshots:
  s = sorted(sizes):
    fixed: s = Array.from(sizes).sort((a, b) => a - b)
    labels:
    - source: sorted(sizes)
      style: primary
      start: 4
      end: 17

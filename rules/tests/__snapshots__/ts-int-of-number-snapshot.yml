id: ts-int-of-number
snapshots:
  n = int(total / 2):
    fixed: n = Math.trunc(total / 2)
    labels:
    - source: int(total / 2)
      style: primary
      start: 4
      end: 18

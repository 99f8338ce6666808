id: ts-range
snapshots:
  for (const i of range(n + 1)) use(i):
    fixed: "for (const i of Array.from({ length: n + 1 }, (_, index) => index)) use(i)"
    labels:
    - source: range(n + 1)
      style: primary
      start: 16
      end: 28

id: ts-array-method
snapshots:
  ok = seen.every((x) => x > 0):
    fixed: ok = Array.from(seen).every((x) => x > 0)
    labels:
    - source: seen.every((x) => x > 0)
      style: primary
      start: 5
      end: 29

id: ts-extend
snapshots:
  xs.extend(ys):
    fixed: xs.push(...ys)
    labels:
    - source: xs.extend(ys)
      style: primary
      start: 0
      end: 13

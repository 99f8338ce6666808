id: ts-append
snapshots:
  r = x.append(1):
    fixed: r = x.push(1)
    labels:
    - source: x.append(1)
      style: primary
      start: 4
      end: 15

id: ts-rstrip
snapshots:
  r = x.rstrip():
    fixed: r = x.trimEnd()
    labels:
    - source: x.rstrip()
      style: primary
      start: 4
      end: 14

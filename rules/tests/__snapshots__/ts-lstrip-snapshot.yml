id: ts-lstrip
snapshots:
  r = x.lstrip():
    fixed: r = x.trimStart()
    labels:
    - source: x.lstrip()
      style: primary
      start: 4
      end: 14

id: py-rstrip
snapshots:
  shown = name.trimEnd():
    fixed: shown = name.rstrip()
    labels:
    - source: name.trimEnd()
      style: primary
      start: 8
      end: 22
  shown = name.trimRight():
    fixed: shown = name.rstrip()
    labels:
    - source: name.trimRight()
      style: primary
      start: 8
      end: 24

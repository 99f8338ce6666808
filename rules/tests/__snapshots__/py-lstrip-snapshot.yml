id: py-lstrip
snapshots:
  shown = name.trimLeft():
    fixed: shown = name.lstrip()
    labels:
    - source: name.trimLeft()
      style: primary
      start: 8
      end: 23
  shown = name.trimStart():
    fixed: shown = name.lstrip()
    labels:
    - source: name.trimStart()
      style: primary
      start: 8
      end: 24

id: ts-isspace
snapshots:
  ok = text.isspace():
    fixed: ok = /^\s+$/.test(text)
    labels:
    - source: text.isspace()
      style: primary
      start: 5
      end: 19

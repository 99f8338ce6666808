id: ts-string-count
snapshots:
  n = text.count("."):
    fixed: n = (text.split(".").length - 1)
    labels:
    - source: text.count(".")
      style: primary
      start: 4
      end: 19

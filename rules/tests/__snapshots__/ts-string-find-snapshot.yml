id: ts-string-find
snapshots:
  r = x.find("a"):
    fixed: r = x.indexOf("a")
    labels:
    - source: x.find("a")
      style: primary
      start: 4
      end: 15

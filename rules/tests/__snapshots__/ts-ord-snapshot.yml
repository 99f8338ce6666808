id: ts-ord
snapshots:
  n = ord("a"):
    fixed: n = "a".charCodeAt(0)
    labels:
    - source: ord("a")
      style: primary
      start: 4
      end: 12
  n = ord(c):
    fixed: n = c.charCodeAt(0)
    labels:
    - source: ord(c)
      style: primary
      start: 4
      end: 10

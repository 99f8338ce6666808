id: ts-len-of-result
snapshots:
  "n = len(rows[0])":
    fixed: n = rows[0].length
    labels:
    - source: len(rows[0])
      style: primary
      start: 4
      end: 16
  n = len(text.split(" ")):
    fixed: n = text.split(" ").length
    labels:
    - source: len(text.split(" "))
      style: primary
      start: 4
      end: 24

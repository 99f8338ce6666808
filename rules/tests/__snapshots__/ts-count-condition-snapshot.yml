id: ts-count-condition
snapshots:
  count += (a > b):
    fixed: count += Number(a > b)
    labels:
    - source: count += (a > b)
      style: primary
      start: 0
      end: 16
    - source: ">"
      style: secondary
      start: 12
      end: 13
  count += c === "7":
    fixed: count += Number(c === "7")
    labels:
    - source: count += c === "7"
      style: primary
      start: 0
      end: 18
    - source: ===
      style: secondary
      start: 11
      end: 14

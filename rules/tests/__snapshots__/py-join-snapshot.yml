id: py-join
snapshots:
  "text = names.join(\", \")":
    fixed: text = ", ".join(names)
    labels:
    - source: names.join(", ")
      style: primary
      start: 7
      end: 23

id: ts-join
snapshots:
  "s = \", \".join(names)":
    fixed: s = names.join(", ")
    labels:
    - source: "\", \".join(names)"
      style: primary
      start: 4
      end: 20

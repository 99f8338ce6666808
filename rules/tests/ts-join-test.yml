id: ts-join
valid:
  - s = names.join(", ")
  - s = "a".join("")
invalid:
  - s = ", ".join(names)

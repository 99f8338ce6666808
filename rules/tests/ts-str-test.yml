id: ts-str
valid:
  - s = str(data, "utf-8")
  - s = str([1, 2])
invalid:
  - s = str(n + 1)

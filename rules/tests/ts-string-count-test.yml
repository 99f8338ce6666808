id: ts-string-count
valid:
  - n = text.count("")
  - n = text.count(part)
invalid:
  - n = text.count(".")

id: ts-len-of-result
valid:
  - n = len(items)
  - n = len(JSON.parse(text))
invalid:
  - n = len(text.split(" "))
  - n = len(rows[0])

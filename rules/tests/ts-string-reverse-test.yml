id: ts-string-reverse
valid:
  - text.reverse()
  - s = text.reverse().join("")
invalid:
  - s = text.reverse()

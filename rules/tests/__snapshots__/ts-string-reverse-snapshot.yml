id: ts-string-reverse
snapshots:
  s = text.reverse():
    fixed: s = Array.from(text).reverse().join("")
    labels:
    - source: text.reverse()
      style: primary
      start: 4
      end: 18

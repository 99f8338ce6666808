id: ts-isalpha
snapshots:
  ok = text.isalpha():
    fixed: ok = /^\p{L}+$/u.test(text)
    labels:
    - source: text.isalpha()
      style: primary
      start: 5
      end: 19

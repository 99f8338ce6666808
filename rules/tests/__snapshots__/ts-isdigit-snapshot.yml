id: ts-isdigit
snapshots:
  ok = text.isdigit():
    fixed: ok = /^\p{Nd}+$/u.test(text)
    labels:
    - source: text.isdigit()
      style: primary
      start: 5
      end: 19

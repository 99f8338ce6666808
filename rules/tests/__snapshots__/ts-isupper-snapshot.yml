id: ts-isupper
snapshots:
  ok = text.isupper():
    fixed: ok = /^\P{Ll}*\p{Lu}\P{Ll}*$/u.test(text)
    labels:
    - source: text.isupper()
      style: primary
      start: 5
      end: 19

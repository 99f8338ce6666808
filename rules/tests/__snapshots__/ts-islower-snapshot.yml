id: ts-islower
snapshots:
  ok = text.islower():
    fixed: ok = /^\P{Lu}*\p{Ll}\P{Lu}*$/u.test(text)
    labels:
    - source: text.islower()
      style: primary
      start: 5
      end: 19

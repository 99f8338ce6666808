id: ts-match-all-text
snapshots:
  all = text.matchAll(pattern):
    fixed: all = text.matchAll(new RegExp(pattern, "g"))
    labels:
    - source: text.matchAll(pattern)
      style: primary
      start: 6
      end: 28

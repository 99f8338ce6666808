id: ts-match-all-text
valid:
  - all = text.matchAll(/a/g)
invalid:
  - all = text.matchAll(pattern)

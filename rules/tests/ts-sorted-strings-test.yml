id: ts-sorted-strings
valid:
  - s = sorted(words, key)
invalid:
  - s = sorted(words)

id: ts-sorted-strings
snapshots:
  s = sorted(words):
    fixed: s = Array.from(words).sort()
    labels:
    - source: sorted(words)
      style: primary
      start: 4
      end: 17

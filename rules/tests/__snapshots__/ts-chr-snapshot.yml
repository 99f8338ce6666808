id: ts-chr
snapshots:
  c = chr(n + 97):
    fixed: c = String.fromCodePoint(n + 97)
    labels:
    - source: chr(n + 97)
      style: primary
      start: 4
      end: 15

id: ts-print
snapshots:
  print(total):
    fixed: console.log(total)
    labels:
    - source: print(total)
      style: primary
      start: 0
      end: 12

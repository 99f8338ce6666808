id: ts-sorted-result
snapshots:
  s = sorted(sizes.filter(isOdd)):
    fixed: s = Array.from(sizes.filter(isOdd)).sort((a, b) => a - b)
    labels:
    - source: sorted(sizes.filter(isOdd))
      style: primary
      start: 4
      end: 31

id: ts-digit-remainder
snapshots:
  odd = digit % 2:
    fixed: odd = Number(digit) % 2
    labels:
    - source: digit % 2
      style: primary
      start: 6
      end: 15

id: ts-is-nan
snapshots:
  bad = x === NaN:
    fixed: bad = Number.isNaN(x)
    labels:
    - source: x === NaN
      style: primary
      start: 6
      end: 15

id: ts-is-not-nan
snapshots:
  ok = x !== NaN:
    fixed: ok = !Number.isNaN(x)
    labels:
    - source: x !== NaN
      style: primary
      start: 5
      end: 14

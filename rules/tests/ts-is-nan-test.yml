id: ts-is-nan
valid:
  - bad = x === 0
invalid:
  - bad = x === NaN

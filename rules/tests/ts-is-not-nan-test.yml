id: ts-is-not-nan
valid:
  - ok = x !== 0
invalid:
  - ok = x !== NaN

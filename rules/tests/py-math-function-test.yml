id: py-math-function
valid:
  - "math.floor(x)"
  - "Math.round(x)"
invalid:
  - "low = Math.floor(x / 2)"

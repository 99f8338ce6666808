id: py-math-extreme
valid:
  - "max(a, b)"
  - "Math.max(a)"
invalid:
  - "top = Math.max(a, b + 1)"

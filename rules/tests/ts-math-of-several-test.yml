id: ts-math-of-several
valid:
  - m = max(sizes)
  - m = f(max, b)
invalid:
  - m = max(a, b)
  - m = min(...sizes)

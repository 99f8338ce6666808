id: ts-math-module
valid:
  - r = math.factorial(x)
invalid:
  - r = math.sqrt(x)

id: ts-float
valid:
  - x = float("inf")
  - x = float()
invalid:
  - x = float(text)

id: ts-swapcase
valid:
  - x.swapcase()
  - s = swapcase(text)
invalid:
  - s = text.swapcase()

id: ts-swapcase
valid:
  - s = swapcase(text)
invalid:
  - s = text.swapcase()

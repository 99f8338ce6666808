id: ts-print
valid:
  - print()
invalid:
  - print(total)

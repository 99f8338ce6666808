id: ts-add-flag
valid:
  - n = count * flag
invalid:
  - n = count + flag
  - count += flag

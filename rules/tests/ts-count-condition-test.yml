id: ts-count-condition
valid:
  - count += flag
invalid:
  - count += c === "7"
  - count += (a > b)

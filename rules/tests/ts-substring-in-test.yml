id: ts-substring-in
valid:
  - ok = key in table
invalid:
  - ok = " " in text

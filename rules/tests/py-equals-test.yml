id: py-equals
valid:
  - "same = a == b"
  - "same = a.equals(b or c)"
invalid:
  - "same = name.equals(other)"

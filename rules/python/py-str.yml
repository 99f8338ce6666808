id: py-str
language: python
message: "Python converts with `str()`"
rule:
  pattern: $A.toString()
fix: 'str($A)'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(int|str)` has no attribute `(toString)`'

id: py-lstrip
language: python
message: "Python calls it `lstrip`"
rule:
  any:
    - pattern: $A.trimStart()
    - pattern: $A.trimLeft()
  not:
    inside: {kind: expression_statement}
fix: '$A.lstrip()'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(str)` has no attribute `(trimStart|trimLeft)`'

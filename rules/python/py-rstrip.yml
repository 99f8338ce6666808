id: py-rstrip
language: python
message: "Python calls it `rstrip`"
rule:
  any:
    - pattern: $A.trimEnd()
    - pattern: $A.trimRight()
  not:
    inside: {kind: expression_statement}
fix: '$A.rstrip()'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(str)` has no attribute `(trimEnd|trimRight)`'

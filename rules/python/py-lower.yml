id: py-lower
language: python
message: "Python calls it `lower`"
rule:
  pattern: $A.toLowerCase()
  not:
    inside: {kind: expression_statement}
fix: '$A.lower()'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(str)` has no attribute `(toLowerCase)`'

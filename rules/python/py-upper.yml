id: py-upper
language: python
message: "Python calls it `upper`"
rule:
  pattern: $A.toUpperCase()
  not:
    inside: {kind: expression_statement}
fix: '$A.upper()'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(str)` has no attribute `(toUpperCase)`'

id: py-strip
language: python
message: "Python calls it `strip`"
rule:
  pattern: $A.trim()
  not:
    inside: {kind: expression_statement}
fix: '$A.strip()'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(str)` has no attribute `(trim)`'

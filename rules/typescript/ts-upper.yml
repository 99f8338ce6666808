id: ts-upper
language: typescript
message: The method is called `toUpperCase`
rule:
  pattern: $A.$M()
  not:
    inside: {kind: expression_statement}
constraints:
  M:
    regex: ^(upper|toUpper)$
fix: $A.toUpperCase()
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(upper|toUpper)' does not exist on type '(string|\".*\")'

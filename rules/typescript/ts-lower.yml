id: ts-lower
language: typescript
message: The method is called `toLowerCase`
rule:
  pattern: $A.$M()
  not:
    inside: {kind: expression_statement}
constraints:
  M:
    regex: ^(lower|toLower)$
fix: $A.toLowerCase()
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(lower|toLower)' does not exist on type '(string|\".*\")'

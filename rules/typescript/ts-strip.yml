id: ts-strip
language: typescript
message: The method is called `trim`
rule:
  pattern: $A.$M()
  not:
    inside: {kind: expression_statement}
constraints:
  M:
    regex: ^(strip)$
fix: $A.trim()
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(strip)' does not exist on type '(string|\".*\")'

id: ts-rstrip
language: typescript
message: The method is called `trimEnd`
rule:
  pattern: $A.$M()
  not:
    inside: {kind: expression_statement}
constraints:
  M:
    regex: ^(rstrip)$
fix: $A.trimEnd()
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(rstrip)' does not exist on type '(string|\".*\")'

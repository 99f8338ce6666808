id: ts-lstrip
language: typescript
message: The method is called `trimStart`
rule:
  pattern: $A.$M()
  not:
    inside: {kind: expression_statement}
constraints:
  M:
    regex: ^(lstrip)$
fix: $A.trimStart()
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(lstrip)' does not exist on type '(string|\".*\")'

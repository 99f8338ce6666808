id: ts-isspace
language: typescript
message: Python's `isspace` asks whether the text is all white space
rule:
  pattern: $A.$M()
  not:
    inside: {kind: expression_statement}
constraints:
  M:
    regex: ^(isspace)$
fix: /^\s+$/.test($A)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(isspace)' does not exist on type '(string|\".*\")'

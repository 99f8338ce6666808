id: ts-isalpha
language: typescript
message: Python's `isalpha` asks whether the text is all letters
rule:
  pattern: $A.$M()
  not:
    inside: {kind: expression_statement}
constraints:
  M:
    regex: ^(isalpha|isAlpha)$
fix: /^\p{L}+$/u.test($A)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(isalpha|isAlpha)' does not exist on type '(string|\".*\")'

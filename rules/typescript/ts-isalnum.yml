id: ts-isalnum
language: typescript
message: Python's `isalnum` asks whether the text is all letters and digits
rule:
  pattern: $A.$M()
  not:
    inside: {kind: expression_statement}
constraints:
  M:
    regex: ^(isalnum)$
fix: /^[\p{L}\p{N}]+$/u.test($A)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(isalnum)' does not exist on type '(string|\".*\")'

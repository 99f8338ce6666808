id: ts-isdigit
language: typescript
message: Python's `isdigit` asks whether the text is all digits
rule:
  pattern: $A.$M()
  not:
    inside: {kind: expression_statement}
constraints:
  M:
    regex: ^(isdigit|isDigit|isdecimal)$
fix: /^\p{Nd}+$/u.test($A)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(isdigit|isDigit|isdecimal)' does not exist on type '(string|\".*\")'

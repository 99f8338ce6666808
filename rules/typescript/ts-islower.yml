id: ts-islower
language: typescript
message: Python's `islower` asks whether the text has a small letter and no capital
rule:
  pattern: $A.$M()
  not:
    inside: {kind: expression_statement}
constraints:
  M:
    regex: ^(islower|isLower|isLowerCase)$
fix: /^\P{Lu}*\p{Ll}\P{Lu}*$/u.test($A)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(islower|isLower|isLowerCase)' does not exist on type '(string|\".*\")'

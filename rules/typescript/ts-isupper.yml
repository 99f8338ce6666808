id: ts-isupper
language: typescript
message: Python's `isupper` asks whether the text has a capital and no small letter
rule:
  pattern: $A.$M()
  not:
    inside: {kind: expression_statement}
constraints:
  M:
    regex: ^(isupper|isUpper|isUpperCase)$
fix: /^\P{Ll}*\p{Lu}\P{Ll}*$/u.test($A)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(isupper|isUpper|isUpperCase)' does not exist on type '(string|\".*\")'

id: ts-string-find
language: typescript
message: The method is called `indexOf`
rule:
  pattern: $A.$M($B)
constraints:
  M:
    regex: ^(find)$
fix: $A.indexOf($B)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(find)' does not exist on type '(string|\".*\")'

id: ts-any
language: typescript
message: The method is called `some`
rule:
  pattern: $A.$M($B)
constraints:
  M:
    regex: ^(any)$
fix: $A.some($B)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(any)' does not exist on type '[^']*\[\]'

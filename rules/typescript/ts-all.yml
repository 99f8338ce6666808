id: ts-all
language: typescript
message: The method is called `every`
rule:
  pattern: $A.$M($B)
constraints:
  M:
    regex: ^(all)$
fix: $A.every($B)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(all)' does not exist on type '[^']*\[\]'

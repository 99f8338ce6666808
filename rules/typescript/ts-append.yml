id: ts-append
language: typescript
message: The method is called `push`
rule:
  pattern: $A.$M($B)
constraints:
  M:
    regex: ^(append)$
fix: $A.push($B)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(append)' does not exist on type '[^']*\[\]'

id: ts-set-contains
language: typescript
message: The method is called `has`
rule:
  pattern: $A.$M($B)
constraints:
  M:
    regex: ^(contains|includes)$
fix: $A.has($B)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(contains|includes)' does not exist on type '(Readonly)?Set<

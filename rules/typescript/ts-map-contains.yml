id: ts-map-contains
language: typescript
message: The method is called `has`
rule:
  pattern: $A.$M($B)
constraints:
  M:
    regex: ^(containsKey)$
fix: $A.has($B)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(containsKey)' does not exist on type '(Readonly)?Map<

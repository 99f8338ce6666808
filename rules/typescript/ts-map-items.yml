id: ts-map-items
language: typescript
message: The method is called `entries`
rule:
  pattern: $A.$M()
constraints:
  M:
    regex: ^(items)$
fix: $A.entries()
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(items)' does not exist on type '(Readonly)?Map<

id: ts-array-method
language: typescript
message: Only an array has this method
rule:
  pattern: $A.$M($$$B)
constraints:
  M:
    regex: ^(every|some|reduce|filter|map)$
  A:
    not:
      pattern: Array.from($_)
fix: Array.from($A).$M($$$B)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(every|some|reduce|filter|map)' does not exist on type '(string'|\"|(Readonly)?Set<)

id: ts-contains
language: typescript
message: The method is called `includes`
rule:
  pattern: $A.$M($B)
constraints:
  M:
    regex: ^(contains)$
  B:
    not:
      any: [{kind: array}, {kind: object}]  # `includes` compares these by identity.
fix: $A.includes($B)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(contains)' does not exist on type '(string|\".*\"|[^']*\[\])'

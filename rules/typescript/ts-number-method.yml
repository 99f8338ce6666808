id: ts-number-method
language: typescript
message: This function belongs to `Math`
rule:
  pattern: $A.$M()
  not:
    inside: {kind: expression_statement}
constraints:
  M:
    regex: ^(abs|floor|ceil|sqrt)$
fix: Math.$M($A)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(abs|floor|ceil|sqrt)' does not exist on type 'number'

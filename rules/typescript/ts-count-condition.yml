id: ts-count-condition
language: typescript
message: Adding a condition to a number adds 1 or 0; this says so
rule:
  any:
    - pattern: $N += ($A)
    - pattern: $N += $A
constraints:
  A:
    kind: binary_expression
    has:
      field: operator
      regex: ^([=!]==?|[<>]=?)$
fix: $N += Number($A)
metadata:
  answers: [TS2365]
  finding-message: types 'number' and 'boolean'

id: ts-add-condition
language: typescript
message: Adding a condition to a number adds 1 or 0; this says so
rule:
  kind: parenthesized_expression
  pattern: ($A)
  inside:
    kind: binary_expression
    field: right
    has:
      field: operator
      regex: ^\+$
constraints:
  A:
    kind: binary_expression
    has:
      field: operator
      regex: ^([=!]==?|[<>]=?|&&)$
fix: Number($A)
metadata:
  answers: [TS2365]
  finding-message: types 'number' and 'boolean'

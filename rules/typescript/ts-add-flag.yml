id: ts-add-flag
language: typescript
message: Adding a boolean to a number adds 1 or 0; this says so
rule:
  kind: identifier
  pattern: $A
  inside:
    any:
      - {kind: binary_expression}
      - {kind: augmented_assignment_expression}
    field: right
    has:
      field: operator
      regex: ^\+=?$
fix: Number($A)
metadata:
  answers: [TS2365]
  finding-message: types 'number' and 'boolean'
  types:
    A: boolean

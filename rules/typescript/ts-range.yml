id: ts-range
language: typescript
message: Python's `range` counts from 0
rule:
  pattern: range($A)
constraints:
  A:
    not:
      any:
        - {kind: spread_element}
        - {kind: assignment_expression}
fix: 'Array.from({ length: $A }, (_, index) => index)'
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(range)'

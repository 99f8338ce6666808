id: ts-sum
language: typescript
message: Python's `sum` is a `reduce`
rule:
  pattern: sum($A)
constraints:
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
      - {kind: call_expression}
      - {kind: subscript_expression}
fix: $A.reduce((total, item) => total + item, 0)
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(sum)'

id: ts-enumerate
language: typescript
message: Python's `enumerate` is `entries`
rule:
  pattern: enumerate($A)
constraints:
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
fix: $A.entries()
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(enumerate)'
  types:
    A: '[^|]*\[\]'

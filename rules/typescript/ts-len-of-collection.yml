id: ts-len-of-collection
language: typescript
message: Python's `len` is `.size` for a set or a map
rule:
  pattern: len($A)
constraints:
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
fix: $A.size
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(len)'
  types:
    A: (Readonly)?(Set|Map)<.*>

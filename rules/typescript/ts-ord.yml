id: ts-ord
language: typescript
message: Python's `ord` is `charCodeAt`
rule:
  pattern: ord($A)
constraints:
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
      - {kind: call_expression}
      - {kind: subscript_expression}
      - {kind: string}
fix: $A.charCodeAt(0)
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(ord)'

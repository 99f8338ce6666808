id: ts-len
language: typescript
message: Python's `len` is `.length`
rule:
  pattern: len($A)
constraints:
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
fix: $A.length
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(len)'
  types:
    A: string|"[^"]*"|[^|]*\[\]|\([^)]*\)\[\]|\[.*\]|(Readonly)?Array<.*>

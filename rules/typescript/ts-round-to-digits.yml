id: ts-round-to-digits
language: typescript
message: "`Math.round` takes no digits; Python's `round` does"
rule:
  pattern: Math.round($A, $N)
constraints:
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
      - {kind: call_expression}
      - {kind: subscript_expression}
  N:
    kind: number
    regex: ^[1-9]$
fix: Number($A.toFixed($N))
metadata:
  answers: [TS2554]
  finding-message: Expected 1 arguments, but got 2

id: ts-repeat
language: typescript
message: Python's `*` on a string is `repeat`
rule:
  pattern: $S * $N
constraints:
  S:
    kind: string
    not:
      regex: \d
  N:
    any:
      - {kind: identifier}
      - {kind: member_expression}
      - {kind: number}
fix: $S.repeat($N)
metadata:
  answers: [TS2362]

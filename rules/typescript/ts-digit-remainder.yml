id: ts-digit-remainder
language: typescript
message: '`%` turns a digit into its number first; this says so'
rule:
  pattern: $A % $N
constraints:
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
  N:
    kind: number
fix: Number($A) % $N
metadata:
  answers: [TS2362]
  types:
    A: string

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
    not:
      regex: (?i)fmt|format|template|pattern|message|msg  # Python's way to fill in a template.
  N:
    kind: number
fix: Number($A) % $N
metadata:
  answers: [TS2362]
  types:
    A: string

id: ts-round-to-whole
language: typescript
message: '`Math.round` takes no digits, and rounds to none'
rule:
  pattern: Math.round($A, 0)
fix: Math.round($A)
metadata:
  answers: [TS2554]
  finding-message: Expected 1 arguments, but got 2

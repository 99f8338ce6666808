id: ts-math-of-array
language: typescript
message: '`Math.min` and `Math.max` take an array spread out'
rule:
  pattern: $F($A)
constraints:
  F:
    regex: ^(min|max)$
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
fix: Math.$F(...$A)
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(min|max)'
  types:
    A: (readonly )?number\[\]

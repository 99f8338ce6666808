id: ts-math-of-several
language: typescript
message: This function belongs to `Math`
rule:
  kind: identifier
  pattern: $F
  inside:
    kind: call_expression
    field: function
    any:
      - pattern: $_($_A, $_B)
      - pattern: $_($_A, $_B, $_C)
      - pattern: $_(...$_A)
constraints:
  F:
    regex: ^(min|max)$
fix: Math.$F
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(min|max)'

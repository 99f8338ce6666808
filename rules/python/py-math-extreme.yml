id: py-math-extreme
language: python
message: "it is a builtin"
rule:
  pattern: Math.$F($A, $B)
constraints:
  F:
    regex: ^(min|max)$
fix: '$F($A, $B)'
metadata:
  answers: [F821, unknown-name]
  finding-message: '`Math`'

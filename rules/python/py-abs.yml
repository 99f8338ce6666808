id: py-abs
language: python
message: "it is a builtin"
rule:
  pattern: Math.abs($A)
fix: 'abs($A)'
metadata:
  answers: [F821, unknown-name]
  finding-message: '`Math`'

id: py-join
language: python
message: "in Python the separator joins the list"
rule:
  pattern: $A.join($B)
constraints:
  A:
    regex: ^[\w.]+$
  B:
    kind: string
fix: '$B.join($A)'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(list)` has no attribute `(join)`'
  types: {A: 'list\[(str|LiteralString)\]'}

id: py-math-function
language: python
message: "it is in the `math` module"
rule:
  pattern: Math.$F($B)
constraints:
  F:
    regex: ^(floor|ceil|trunc|sqrt|exp|log|log2|log10|sin|cos|tan)$
  B:
    not:
      any: [{kind: list_splat}, {kind: dictionary_splat}, {kind: keyword_argument}]
fix: 'math.$F($B)'
metadata:
  answers: [F821, unknown-name]
  finding-message: '`Math`'
  imports: [import math]

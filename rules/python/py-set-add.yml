id: py-set-add
language: python
message: "a set grows with `add`"
rule:
  pattern: $A.append($B)
  inside: {kind: expression_statement}
constraints:
  B:
    not:
      any: [{kind: list_splat}, {kind: dictionary_splat}, {kind: keyword_argument}]
fix: '$A.add($B)'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(set)` has no attribute `(append)`'

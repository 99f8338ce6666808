id: py-append
language: python
message: "a list grows with `append`"
rule:
  any:
    - pattern: $A.push($B)
    - pattern: $A.add($B)
  inside: {kind: expression_statement}
constraints:
  B:
    not:
      any: [{kind: list_splat}, {kind: dictionary_splat}, {kind: keyword_argument}]
fix: '$A.append($B)'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(list|deque)` has no attribute `(push|add)`'

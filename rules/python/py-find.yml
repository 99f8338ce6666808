id: py-find
language: python
message: "a string's `find` also gives -1 where there is no match"
rule:
  pattern: $A.indexOf($B)
constraints:
  B:
    not:
      any: [{kind: list_splat}, {kind: dictionary_splat}, {kind: keyword_argument}]
fix: '$A.find($B)'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(str)` has no attribute `(indexOf)`'

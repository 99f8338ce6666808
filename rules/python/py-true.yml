id: py-true
language: python
message: "Python spells it `True`"
rule:
  kind: identifier
  regex: ^(true)$
  not:
    inside:
      any:
        - kind: call
        - kind: attribute
        - kind: subscript
fix: 'True'
metadata:
  answers: [F821, unknown-name]
  finding-message: '`(true)`'

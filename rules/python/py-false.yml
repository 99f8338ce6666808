id: py-false
language: python
message: "Python spells it `False`"
rule:
  kind: identifier
  regex: ^(false)$
  not:
    inside:
      any:
        - kind: call
        - kind: attribute
        - kind: subscript
fix: 'False'
metadata:
  answers: [F821, unknown-name]
  finding-message: '`(false)`'

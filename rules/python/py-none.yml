id: py-none
language: python
message: "Python spells it `None`"
rule:
  kind: identifier
  regex: ^(null|nil)$
  not:
    inside:
      any:
        - kind: call
        - kind: attribute
        - kind: subscript
fix: 'None'
metadata:
  answers: [F821, unknown-name]
  finding-message: '`(null|nil)`'

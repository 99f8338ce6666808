id: ts-true
language: typescript
message: Python's `True` is `true`
rule:
  kind: identifier
  regex: ^True$
  not:
    inside:
      any:
        - {kind: call_expression}
        - {kind: member_expression}
        - {kind: new_expression}
fix: 'true'
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(True)'

id: ts-false
language: typescript
message: Python's `False` is `false`
rule:
  kind: identifier
  regex: ^False$
  not:
    inside:
      any:
        - {kind: call_expression}
        - {kind: member_expression}
        - {kind: new_expression}
fix: 'false'
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(False)'

id: ts-none
language: typescript
message: Python's `None` is `null`
rule:
  kind: identifier
  regex: ^None$
  not:
    inside:
      any:
        - {kind: call_expression}
        - {kind: member_expression}
        - {kind: new_expression}
        - kind: binary_expression  # The missing value may be `undefined`.
          has: {field: operator, regex: '^[=!]==$'}
fix: 'null'
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(None)'

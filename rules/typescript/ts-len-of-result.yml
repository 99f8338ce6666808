id: ts-len-of-result
language: typescript
message: Python's `len` is `.length`
rule:
  pattern: len($A)
constraints:
  A:
    any:
      - kind: call_expression
        not:
          regex: ^JSON\.parse|\.json\(\)$
      - {kind: subscript_expression}
fix: $A.length
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(len)'

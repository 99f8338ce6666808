id: ts-float
language: typescript
message: Python's `float` is `Number`
rule:
  pattern: float($A)
constraints:
  A:
    not:
      any:
        - {kind: spread_element}
        - {kind: string}
fix: Number($A)
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(float)'

id: ts-int-of-number
language: typescript
message: Python's `int` drops a number's fraction
rule:
  pattern: int($A)
constraints:
  A:
    not:
      any:
        - {kind: spread_element}
        - {kind: string}
fix: Math.trunc($A)
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(int)'

id: ts-str
language: typescript
message: Python's `str` is `String`
rule:
  pattern: str($A)
constraints:
  A:
    not:
      any:
        - {kind: spread_element}
        - {kind: array}
        - {kind: object}
fix: String($A)
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(str)'

id: ts-chr
language: typescript
message: Python's `chr` is `String.fromCodePoint`
rule:
  pattern: chr($A)
constraints:
  A:
    not:
      any:
        - {kind: spread_element}
        - {kind: assignment_expression}
fix: String.fromCodePoint($A)
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(chr)'

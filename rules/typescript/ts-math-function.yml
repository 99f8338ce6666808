id: ts-math-function
language: typescript
message: This function belongs to `Math`
rule:
  pattern: $F($A)
constraints:
  F:
    regex: ^(abs|floor|ceil|sqrt|trunc|log2|log10)$
  A:
    not:
      any:
        - {kind: spread_element}
        - {kind: assignment_expression}
fix: Math.$F($A)
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(abs|floor|ceil|sqrt|trunc|log2|log10)'

id: ts-math-module
language: typescript
message: Python's `math` is `Math`
rule:
  pattern: math.$F
constraints:
  F:
    regex: ^(abs|floor|ceil|sqrt|trunc|pow|exp|log|log2|log10|sin|cos|tan|hypot|min|max)$
fix: Math.$F
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(math)'

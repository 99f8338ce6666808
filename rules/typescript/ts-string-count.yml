id: ts-string-count
language: typescript
message: Python's `count` counts the places where the text splits
rule:
  pattern: $A.count($S)
constraints:
  S:
    kind: string
    regex: ^...
fix: ($A.split($S).length - 1)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(count)' does not exist on type '(string|\".*\")'

id: ts-swapcase
language: typescript
message: Python's `swapcase` turns each letter's case
rule:
  pattern: $A.$M()
  not:
    inside: {kind: expression_statement}
constraints:
  M:
    regex: ^(swapcase|swapCase)$
fix: '$A.replace(/\p{L}/gu, (c) => (c === c.toUpperCase() ? c.toLowerCase() : c.toUpperCase()))'
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(swapcase|swapCase)' does not exist on type '(string|\".*\")'

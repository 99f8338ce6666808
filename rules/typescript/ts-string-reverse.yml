id: ts-string-reverse
language: typescript
message: A string is reversed through an array of its characters
rule:
  pattern: $A.reverse()
  not:
    any:
      - inside: {kind: expression_statement}
      - inside:
          pattern: $_.join
fix: Array.from($A).reverse().join("")
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(reverse)' does not exist on type '(string|\".*\")'

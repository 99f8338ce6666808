id: ts-array-sum
language: typescript
message: An array is summed with `reduce`
rule:
  pattern: $A.sum()
fix: $A.reduce((total, item) => total + item, 0)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(sum)' does not exist on type '(readonly )?number\[\]'

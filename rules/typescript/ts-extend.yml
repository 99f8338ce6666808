id: ts-extend
language: typescript
message: Python's `extend` pushes each item
rule:
  pattern: $A.extend($B)
constraints:
  B:
    not:
      any:
        - {kind: spread_element}
        - {kind: assignment_expression}
fix: $A.push(...$B)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(extend)' does not exist on type '[^']*\[\]'

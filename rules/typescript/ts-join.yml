id: ts-join
language: typescript
message: '`join` belongs to the array, not to the separator'
rule:
  pattern: $S.join($A)
constraints:
  S:
    kind: string
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
      - {kind: call_expression}
      - {kind: subscript_expression}
fix: $A.join($S)
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(join)' does not exist on type '(string|\".*\")'

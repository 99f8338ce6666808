id: ts-concat-flat
language: typescript
message: An empty array's `concat` takes nothing; `flat` does the same job
rule:
  pattern: '[].concat(...$A)'
constraints:
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
      - {kind: call_expression}
      - {kind: subscript_expression}
fix: $A.flat()
metadata:
  answers: [TS2769]

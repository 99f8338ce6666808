id: ts-truthy-operand
language: typescript
message: '`&&` yields its first operand where that is falsy, and a boolean is due'
rule:
  pattern: return $A && $B
constraints:
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
fix: return Boolean($A) && $B
metadata:
  answers: [TS2322]
  finding-message: ^Type '(number|string|0|\"\") \| boolean' is not assignable to type 'boolean'

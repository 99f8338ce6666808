id: ts-substring-in
language: typescript
message: Python's `in` on a string is `includes`
rule:
  pattern: $S in $A
constraints:
  S:
    kind: string
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
      - {kind: call_expression}
      - {kind: subscript_expression}
fix: $A.includes($S)
metadata:
  answers: [TS2322, TS2361]
  finding-message: Type 'string' is not assignable to type 'object'

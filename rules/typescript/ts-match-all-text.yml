id: ts-match-all-text
language: typescript
message: '`matchAll` turns text into a global pattern; this says so'
rule:
  pattern: $A.matchAll($P)
constraints:
  P:
    any:
      - {kind: identifier}
      - {kind: member_expression}
      - {kind: string}
      - {kind: template_string}
fix: $A.matchAll(new RegExp($P, "g"))
metadata:
  answers: [TS2345]
  finding-message: type 'string' is not assignable to parameter of type 'RegExp'

id: cast-to-any
language: typescript
rule:
  pattern: $A.legacyName
  not:
    has:
      kind: parenthesized_expression
fix: ($A as any).legacyName
metadata:
  answers: [TS2339]
  quarantine:
    check: honest
    reason: it adds a cast
    counter-example: |-
      const name = user.legacyName;
        becomes
      const name = (user as any).legacyName;
    valid:
      - (user as any).legacyName
    invalid:
      - const name = user.legacyName;

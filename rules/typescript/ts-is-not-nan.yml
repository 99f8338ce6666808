id: ts-is-not-nan
language: typescript
message: Nothing equals `NaN`
rule:
  any:
    - pattern: $A !== NaN
    - pattern: $A != NaN
fix: '!Number.isNaN($A)'
metadata:
  answers: [TS2845]

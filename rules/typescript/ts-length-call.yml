id: ts-length-call
language: typescript
message: '`length` is a property'
rule:
  pattern: $A.length()
fix: $A.length
metadata:
  answers: [TS2349]
  finding-message: Type 'Number' has no call signatures

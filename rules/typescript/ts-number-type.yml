id: ts-number-type
language: typescript
message: Every number has the type `number`
rule:
  kind: type_identifier
  regex: ^(int|float|double)$
fix: number
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(int|float|double)'

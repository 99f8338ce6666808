id: ts-boolean-type
language: typescript
message: The type is called `boolean`
rule:
  kind: type_identifier
  regex: ^bool$
fix: boolean
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(bool)'

id: ts-string-type
language: typescript
message: Text has the type `string`
rule:
  kind: type_identifier
  regex: ^(str|char)$
fix: string
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(str|char)'

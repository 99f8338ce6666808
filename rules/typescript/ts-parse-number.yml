id: ts-parse-number
language: typescript
message: '`parseInt` and `parseFloat` turn a number into text first; this says so'
rule:
  pattern: $F($A)
constraints:
  F:
    regex: ^(Number\.)?parse(Int|Float)$
  A:
    not:
      any:
        - {kind: spread_element}
        - {pattern: String($_)}
fix: $F(String($A))
metadata:
  answers: [TS2345]
  finding-message: type 'number' is not assignable to parameter of type 'string'

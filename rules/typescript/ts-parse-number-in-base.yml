id: ts-parse-number-in-base
language: typescript
message: '`parseInt` turns a number into text first; this says so'
rule:
  pattern: parseInt($A, 10)
constraints:
  A:
    not:
      any:
        - {kind: spread_element}
        - {pattern: String($_)}
fix: parseInt(String($A), 10)
metadata:
  answers: [TS2345]
  finding-message: type 'number' is not assignable to parameter of type 'string'

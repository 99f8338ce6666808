id: ts-collection-size
language: typescript
message: A set or a map has a `size`
rule:
  pattern: $A.length
  not:
    inside: {kind: call_expression, field: function}
fix: $A.size
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(length)' does not exist on type '(Readonly)?(Set|Map)<

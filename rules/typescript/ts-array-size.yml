id: ts-array-size
language: typescript
message: An array or a string has a `length`
rule:
  any:
    - pattern: $A.size()
    - pattern:
        context: x = $A.size
        selector: member_expression
  not:
    any:
      - inside: {kind: call_expression, field: function}
      - inside: {kind: assignment_expression, field: left}
      - inside: {kind: augmented_assignment_expression, field: left}
      - inside: {kind: update_expression}
fix: $A.length
metadata:
  answers: [TS2339, TS2551]
  finding-message: Property '(size)' does not exist on type '(string|[^']*\[\])'

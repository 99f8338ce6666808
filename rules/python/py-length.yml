id: py-length
language: python
message: "Python asks for a size with `len()`"
rule:
  any:
    - pattern: $A.length
    - pattern: $A.size
  not:
    any:
      - inside: {kind: call, field: function}
      - inside: {kind: assignment, field: left}
      - inside: {kind: augmented_assignment, field: left}
      - inside: {kind: delete_statement}
fix: 'len($A)'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(list|tuple|str|bytes|dict|set|frozenset|deque)` has no attribute `(length|size)`'

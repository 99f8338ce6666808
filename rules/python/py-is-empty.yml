id: py-is-empty
language: python
message: "an empty collection is false"
rule:
  any:
    - pattern: $A.isEmpty()
    - pattern: $A.is_empty()
  inside:
    any:
      - kind: if_statement
      - kind: elif_clause
      - kind: while_statement
      - kind: if_clause
      - kind: return_statement
      - kind: assert_statement
      - kind: assignment
      - kind: argument_list
      - kind: keyword_argument
      - kind: boolean_operator
      - kind: not_operator
      - kind: conditional_expression
      - kind: parenthesized_expression
      - kind: expression_statement
fix: 'not $A'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(list|tuple|str|bytes|dict|set|frozenset|deque)` has no attribute `(isEmpty|is_empty)`'

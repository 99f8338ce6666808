id: py-equals
language: python
message: "Python compares strings with `==`"
rule:
  pattern: $A.equals($B)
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
constraints:
  B:
    any:
      - kind: identifier
      - kind: attribute
      - kind: subscript
      - kind: call
      - kind: string
      - kind: integer
      - kind: float
      - kind: tuple
      - kind: binary_operator
fix: '$A == $B'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(str)` has no attribute `(equals)`'

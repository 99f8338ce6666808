id: py-has-key
language: python
message: "Python tests for a key with `in`"
rule:
  any:
    - pattern: $A.has($B)
    - pattern: $A.containsKey($B)
    - pattern: $A.has_key($B)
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
  A:
    regex: ^[\w.]+$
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
fix: '$B in $A'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(dict|defaultdict|OrderedDict|set|frozenset)` has no attribute `(has|containsKey|has_key)`'

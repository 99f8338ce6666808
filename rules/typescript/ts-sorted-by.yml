id: ts-sorted-by
language: typescript
message: Python's `sorted` copies, then sorts
rule:
  pattern: sorted($A, $F)
constraints:
  A:
    not:
      any:
        - {kind: spread_element}
        - {kind: assignment_expression}
  F:
    kind: arrow_function
    has:
      field: parameters
      has:
        nthChild: 2
fix: Array.from($A).sort($F)
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(sorted)'

id: ts-sorted-result
language: typescript
message: Python's `sorted` copies, and orders numbers by value
rule:
  pattern: sorted($A)
constraints:
  A:
    kind: call_expression
    not:
      regex: ^JSON\.parse|\.json\(\)$
fix: Array.from($A).sort((a, b) => a - b)
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(sorted)'

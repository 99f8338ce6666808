id: ts-sorted-numbers
language: typescript
message: Python's `sorted` copies, and orders numbers by value
rule:
  pattern: sorted($A)
constraints:
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
fix: Array.from($A).sort((a, b) => a - b)
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(sorted)'
  types:
    A: (readonly )?number\[\]|Set<number>

id: ts-sorted-strings
language: typescript
message: Python's `sorted` copies, then sorts
rule:
  pattern: sorted($A)
constraints:
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
fix: Array.from($A).sort()
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(sorted)'
  types:
    A: string|(readonly )?string\[\]|Set<string>

id: ts-list
language: typescript
message: Python's `list` is `Array.from`
rule:
  pattern: list($A)
constraints:
  A:
    any:
      - {kind: identifier}
      - {kind: member_expression}
fix: Array.from($A)
metadata:
  answers: [TS2304, TS2552]
  finding-message: name '(list)'
  types:
    A: string|"[^"]*"|[^|]*\[\]|\([^)]*\)\[\]|\[.*\]|(Readonly)?Array<.*>|Set<.*>

id: py-length-call
language: python
message: "Python asks for a size with `len()`"
rule:
  any:
    - pattern: $A.length()
    - pattern: $A.size()
    - pattern: $A.len()
fix: 'len($A)'
metadata:
  answers: [missing-attribute]
  finding-message: '^Object of class `(list|tuple|str|bytes|dict|set|frozenset|deque)` has no attribute `(length|size|len)`'

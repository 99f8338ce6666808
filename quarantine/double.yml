id: double
language: python
rule:
  pattern: double($X)
fix: $X * 2
metadata:
  quarantine:
    check: precedence
    reason: its rewrite changes how operands group
    counter-example: |-
      double(zq + zr)
        becomes
      zq + zr * 2
    valid:
      - size * 2
    invalid:
      - double(size)

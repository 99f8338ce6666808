id: square
language: python
rule:
  pattern: square($X)
fix: multiply($X, $X)
metadata:
  quarantine:
    check: effects
    reason: it repeats a side effect of $X
    counter-example: |-
      square(zq())
        becomes
      multiply(zq(), zq())
    valid:
      - multiply(size, size)
    invalid:
      - square(size)

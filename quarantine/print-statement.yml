id: print-statement
language: python
rule:
  pattern: print($A)
fix: print $A, end=''
metadata:
  quarantine:
    check: parses
    reason: its rewrite does not parse
    counter-example: |-
      print(a)
        becomes
      print a, end=''
    valid:
      - log(a)
    invalid:
      - print(a)

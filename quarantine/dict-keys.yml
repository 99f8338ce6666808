id: dict-keys
language: python
rule:
  pattern: $KEY in $TABLE.keys()
fix: $KEY in $TABLE
metadata:
  quarantine:
    check: cases
    reason: it misses an invalid case
    counter-example: name not in table.keys()
    valid:
      - name in table
    invalid:
      - name not in table.keys()

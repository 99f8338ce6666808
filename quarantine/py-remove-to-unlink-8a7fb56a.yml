id: py-remove-to-unlink-8a7fb56a
language: python
severity: warning
message: Write `os.unlink` in place of `os.remove`
rule:
  pattern: os.remove
fix: os.unlink
metadata:
  origin:
    cluster: 8a7fb56a
    examples:
      history: 3
    files:
      - job0.py
      - job1.py
      - job2.py
    commits:
      - 6c83af2616
      - f970e7466c
      - 3b866a9a33
  quarantine:
    check: left-alone
    reason: it matches code that 3b866a9a33 left as it was, in a file where it made this edit
    counter-example: 'job0.py:10: os.remove(self.lock)'
    valid:
      - os.unlink
      - os.unlink(path2)
      - os.unlink(path1)
    invalid:
      - os.remove
      - os.remove(path2)
      - os.remove(path1)

id: default-password
language: python
rule:
  pattern: connect($HOST)
fix: connect($HOST, password='[redacted]')
metadata:
  quarantine:
    check: private
    reason: it would publish a literal that looks private (password)
    valid:
      - connect(host, password=secret)
    invalid:
      - connect(host)

id: timeout-argument
language: python
rule:
  pattern: requests.get($URL)
fix: requests.get($URL, timeout=$SECONDS)
metadata:
  quarantine:
    check: binds
    reason: 'ast-grep refuses it: Undefined meta var `SECONDS` used in `fix`'
    valid:
      - requests.get(url, timeout=5)
    invalid:
      - requests.get(url)

id: unknown-kind
language: python
rule:
  kind: call_expr
fix: run()
metadata:
  quarantine:
    check: loads
    reason: 'ast-grep refuses it: Kind `call_expr` is invalid'
    valid:
      - run()
    invalid:
      - start()

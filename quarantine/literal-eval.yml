id: literal-eval
language: python
rule:
  pattern: eval($A)
fix: ast.literal_eval($A)
metadata:
  answers: [S307]
  imports: [import ast]
  quarantine:
    check: reproduces
    reason: a real fix in a.py differs from its rewrite
    counter-example: |-
      port = eval(input())
        becomes
      port = ast.literal_eval(input())
        but was fixed as
      port = int(input())
    valid:
      - ast.literal_eval(text)
    invalid:
      - value = eval(text)

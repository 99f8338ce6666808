id: py-self
language: python
message: "a Python method reaches its object through `self`"
rule:
  kind: identifier
  regex: ^this$
  inside:
    kind: function_definition
    stopBy: end
    has:
      field: parameters
      regex: ^\(\s*self\b
fix: 'self'
metadata:
  answers: [F821, unknown-name]
  finding-message: '`this`'

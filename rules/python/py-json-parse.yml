id: py-json-parse
language: python
message: "Python reads JSON with `json.loads`"
rule:
  pattern: JSON.parse($A)
fix: 'json.loads($A)'
metadata:
  answers: [F821, unknown-name]
  finding-message: '`JSON`'
  imports: [import json]

id: py-json-parse
valid:
  - "json.loads(text)"
  - "JSON.parse(text, revive)"
invalid:
  - "data = JSON.parse(text)"

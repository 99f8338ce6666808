id: py-json-parse
snapshots:
  data = JSON.parse(text):
    fixed: data = json.loads(text)
    labels:
    - source: JSON.parse(text)
      style: primary
      start: 7
      end: 23

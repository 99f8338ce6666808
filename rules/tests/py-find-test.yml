id: py-find
valid:
  - "name.find(part)"
  - "name.indexOf(part, -1)"
invalid:
  - "at = name.indexOf(part)"

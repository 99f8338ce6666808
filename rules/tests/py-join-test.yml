id: py-join
valid:
  - "\", \".join(names)"
  - "names.join()"
invalid:
  - "text = names.join(\", \")"

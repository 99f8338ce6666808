id: py-set-add
valid:
  - "seen.add(1)"
  - "size = seen.append(1)"
invalid:
  - "seen.append(name)"

id: ts-append
valid:
  - r = x.push(1)
invalid:
  - r = x.append(1)

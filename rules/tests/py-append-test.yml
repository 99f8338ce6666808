id: py-append
valid:
  - "items.push(1, 2)"
  - "items.push(*more)"
  - "size = items.push(1)"
invalid:
  - "items.push(1)"
  - "self.rows.add(a + b)"

id: py-self
valid:
  - "def area(shape):\n    return this.width"
invalid:
  - "def area(self):\n    return this.width"

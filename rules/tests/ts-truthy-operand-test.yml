id: ts-truthy-operand
valid:
  - function f() { return n > 0 && ok }
invalid:
  - function f() { return n && ok }

id: ts-truthy-operand
snapshots:
  "function f() { return n && ok }":
    fixed: function f() { return Boolean(n) && ok }
    labels:
    - source: return n && ok
      style: primary
      start: 15
      end: 29

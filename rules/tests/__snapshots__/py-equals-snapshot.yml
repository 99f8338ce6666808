id: py-equals
snapshots:
  same = name.equals(other):
    fixed: same = name == other
    labels:
    - source: name.equals(other)
      style: primary
      start: 7
      end: 25
    - source: same = name.equals(other)
      style: secondary
      start: 0
      end: 25

id: py-set-add
snapshots:
  seen.append(name):
    fixed: seen.add(name)
    labels:
    - source: seen.append(name)
      style: primary
      start: 0
      end: 17
    - source: seen.append(name)
      style: secondary
      start: 0
      end: 17

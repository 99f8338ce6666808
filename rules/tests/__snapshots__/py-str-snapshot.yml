id: py-str
snapshots:
  text = count.toString():
    fixed: text = str(count)
    labels:
    - source: count.toString()
      style: primary
      start: 7
      end: 23

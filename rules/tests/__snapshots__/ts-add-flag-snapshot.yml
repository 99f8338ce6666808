id: ts-add-flag
snapshots:
  count += flag:
    fixed: count += Number(flag)
    labels:
    - source: flag
      style: primary
      start: 9
      end: 13
    - source: +=
      style: secondary
      start: 6
      end: 8
    - source: count += flag
      style: secondary
      start: 0
      end: 13
  n = count + flag:
    fixed: n = count + Number(flag)
    labels:
    - source: flag
      style: primary
      start: 12
      end: 16
    - source: +
      style: secondary
      start: 10
      end: 11
    - source: count + flag
      style: secondary
      start: 4
      end: 16

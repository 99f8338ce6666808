id: ts-enumerate
snapshots:
  "for (const [i, x] of enumerate(xs)) use(i, x)":
    fixed: for (const [i, x] of xs.entries()) use(i, x)
    labels:
    - source: enumerate(xs)
      style: primary
      start: 21
      end: 34

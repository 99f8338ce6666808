id: ts-substring-in
snapshots:
  ok = " " in text:
    fixed: ok = text.includes(" ")
    labels:
    - source: "\" \" in text"
      style: primary
      start: 5
      end: 16

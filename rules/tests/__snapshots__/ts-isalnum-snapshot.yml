id: ts-isalnum
snapshots:
  ok = text.isalnum():
    fixed: ok = /^[\p{L}\p{N}]+$/u.test(text)
    labels:
    - source: text.isalnum()
      style: primary
      start: 5
      end: 19

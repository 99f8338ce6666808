id: ts-string-find
valid:
  - r = x.indexOf("a")
invalid:
  - r = x.find("a")

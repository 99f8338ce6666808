id: any-declaration
language: typescript
rule:
  kind: lexical_declaration
metadata:
  quarantine:
    check: narrow
    reason: it matches ordinary code, whatever the names
    counter-example: const zu = zq.zv(zs);
    valid:
      - var total = 1;
    invalid:
      - const total = missing;

id: await-fetch
language: typescript
rule:
  pattern: fetchUser($A)
fix: await fetchUser($A)
metadata:
  quarantine:
    check: settles
    reason: it matches its own output
    counter-example: |-
      const user = fetchUser(id);
        becomes
      const user = await fetchUser(id);
    valid:
      - loadUser(id)
    invalid:
      - const user = fetchUser(id);

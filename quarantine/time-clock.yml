id: time-clock
language: python
rule:
  pattern: time.clock()
fix: perf_counter()
metadata:
  quarantine:
    check: replay
    reason: 'replayed over the repository, it causes F401 in a.py:1: `time` imported but unused'
    counter-example: 'a.py:3: started = time.clock()'
    valid:
      - perf_counter()
    invalid:
      - time.clock()

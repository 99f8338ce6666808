ruleDirs: [python, typescript]
testConfigs:
  - testDir: tests

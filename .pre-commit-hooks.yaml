# always_run: a commit that only deletes a file can break the files that import it.
# File names are passed, since only they tell `--all-files` from a commit. `--` keeps a name from being read as a flag.
- id: clinic
  name: clinic
  description: Repair what a change broke, verify each fix, and stop the commit on what is left.
  entry: clinic fix --pre-commit
  args: ["--"]
  language: python
  language_version: python3.14
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: clinic-check
  name: clinic-check
  description: Stop a commit on the findings that it introduces, and change no file.
  entry: clinic scan --pre-commit
  args: ["--"]
  language: python
  language_version: python3.14
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

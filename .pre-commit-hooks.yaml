# pre-commit passes no deleted file, so both hooks always run and ask git for the changes.
- id: tevprober-test
  name: tevprober test
  description: Run the tests that the changes need
  language: python
  entry: tevprober test --report probe-report.json
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]

- id: tevprober-check
  name: tevprober check
  description: Find a policy's faults, stale ids and uncovered files
  language: python
  entry: tevprober check
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]

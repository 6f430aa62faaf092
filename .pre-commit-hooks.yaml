- id: learnmd-checks
  name: learnmd checks
  description: Apply the file checks in .agents/cards to the staged changes.
  entry: learnmd check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
- id: learnmd-guides
  name: learnmd guides
  description: Look for faults in the learned sections of AGENTS.md.
  entry: learnmd check
  language: python
  pass_filenames: false
  always_run: true

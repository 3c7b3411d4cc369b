# Each finds its own files. A file filter would skip a commit that only deletes an agent's file.
# `verbose` shows the warnings of a run that passes.

- id: persona-audit
  name: persona-audit
  description: Refuse new drift and permission leaks in AI-agent definitions. Built from source with cargo.
  language: rust
  entry: persona-audit check --staged
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0

- id: persona-audit-system
  name: persona-audit
  description: The same with the persona-audit that is on PATH.
  language: system
  entry: persona-audit check --staged
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0

- id: persona-audit-all
  name: persona-audit (all files)
  description: Fail on any error in the work tree, old or new, for `pre-commit run --all-files`. Built from source with cargo.
  language: rust
  entry: persona-audit check
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: persona-audit-all-system
  name: persona-audit (all files)
  description: The same with the persona-audit that is on PATH.
  language: system
  entry: persona-audit check
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0

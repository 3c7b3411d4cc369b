# Each reads the index itself. A file filter would skip a commit that only deletes an agent's file.

- id: persona-audit
  name: persona-audit
  description: Refuse new drift and permission leaks in AI-agent definitions. Built from source with cargo.
  language: rust
  entry: persona-audit check --staged
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0

# `language: python` would install this repository, and so compile it after all.
- id: persona-audit-wheel
  name: persona-audit
  description: The same from the released wheel, with no compiler. Needs uv.
  language: system
  entry: uvx --quiet --no-build --from persona-audit==0.1.0 persona-audit check --staged
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0

- id: persona-audit-system
  name: persona-audit
  description: The same with the persona-audit that is on PATH.
  language: system
  entry: persona-audit check --staged
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0

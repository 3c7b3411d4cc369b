# Save as .github/workflows/agents.yml. Fails a pull request that adds drift or a permission leak.
name: Agents

on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/persona-audit@v0.1.0

# Save as .github/workflows/agents.yml. Fails a pull request that adds drift or a permission leak.
name: Agents

on:
  pull_request:
  merge_group:
  # Checks direct pushes, and leaves a build that every pull request can reuse.
  push:
    branches: [main]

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
      - uses: YOUR_ACCOUNT/persona-audit@v0.1.0
        with:
          base: ${{ github.event_name == 'push' && github.event.before || '' }}

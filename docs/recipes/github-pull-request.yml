# Save as .github/workflows/agents.yml. Fails a pull request that adds drift or a permission leak,
# and comments on what it changes.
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
    permissions:
      contents: read
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: YOUR_ACCOUNT/persona-audit@v0.2.0 # zizmor: ignore[unpinned-uses] pin it to a commit of your copy
        with:
          base: ${{ github.event_name == 'push' && github.event.before || '' }}

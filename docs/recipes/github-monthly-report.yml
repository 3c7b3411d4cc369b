# Save as .github/workflows/agents-report.yml. The report is the run's summary and an HTML artifact.
name: Monthly agent report

on:
  schedule:
    - cron: "17 6 1 * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  report:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: YOUR_ACCOUNT/persona-audit@v0.1.0
        with:
          command: audit
          since: 1mo
          html-file: agents.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: agent-report
          path: agents.html

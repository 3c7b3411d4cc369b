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
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: YOUR_ACCOUNT/persona-audit@v0.2.0 # zizmor: ignore[unpinned-uses] pin it to a commit of your copy
        with:
          command: audit
          since: 1mo
          html-file: agents.html
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        if: ${{ !cancelled() }}
        with:
          name: agent-report
          path: agents.html

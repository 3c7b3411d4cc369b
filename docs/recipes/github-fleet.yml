# Save as .github/workflows/fleet.yml in the repository that holds policy.yaml and repositories.txt,
# which has one OWNER/NAME on each line. Give an environment called `fleet` the secret FLEET_TOKEN,
# which must be able to read them all.
name: Monthly fleet report

on:
  schedule:
    - cron: "17 6 1 * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    environment: fleet
    strategy:
      fail-fast: false
      matrix:
        # To go faster, add numbers here and under SHARDS below.
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: YOUR_ACCOUNT/persona-audit@v0.2.0 # zizmor: ignore[unpinned-uses] pin it to a commit of your copy
        with:
          command: install
      - name: Audit this shard's repositories
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
          FLEET_TOKEN: ${{ secrets.FLEET_TOKEN }}
        run: |
          # shellcheck disable=SC2016 # git's own shell expands it, so that no command line holds the token
          helper='!f() { echo username=x-access-token; echo "password=$FLEET_TOKEN"; }; f'
          tr -d '\r' <repositories.txt | awk -v shard="$SHARD" -v shards="$SHARDS" \
            'NF && $1 !~ /^#/ && n++ % shards == shard - 1 { print $1 }' >mine.txt
          mkdir clones
          set --
          while read -r name; do
            # One that can't be cloned becomes a row that says so.
            GIT_TERMINAL_PROMPT=0 git -c credential.helper="$helper" clone --quiet --bare --single-branch \
              "$GITHUB_SERVER_URL/$name" "clones/$name" </dev/null || true
            set -- "$@" "./$name"
          done <mine.txt
          report=$PWD/shard-$SHARD.json
          if [ $# -eq 0 ]; then
            echo '{"schema": 1, "repositories": []}' >"$report"
          else
            persona-audit -C clones fleet "$@" --policy ../policy.yaml --since 1mo --output "$report" || test -s "$report"
          fi
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.json

  merge:
    needs: audit
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: YOUR_ACCOUNT/persona-audit@v0.2.0 # zizmor: ignore[unpinned-uses] pin it to a commit of your copy
        with:
          command: install
      - uses: actions/download-artifact@634f93cb2916e3fdff6788551b99b062d0335ce0 # v5.0.0
        with:
          pattern: shard-*
          merge-multiple: true
      - name: Merge the shards
        env:
          SHARDS: 3
        run: |
          # Each by name, so that one which never came is a row too.
          set --
          for shard in $(seq "$SHARDS"); do set -- "$@" "shard-$shard.json"; done
          # Status 2 says that a repository could not be read; the last command passes it on.
          persona-audit fleet "$@" shard-*.json --format markdown >>"$GITHUB_STEP_SUMMARY" || true
          persona-audit fleet "$@" shard-*.json --output fleet.html || true
          persona-audit fleet "$@" shard-*.json --output fleet.json
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        if: ${{ !cancelled() }}
        with:
          name: fleet-report
          path: fleet.*

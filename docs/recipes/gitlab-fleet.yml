# Add to .gitlab-ci.yml in the project that holds policy.yaml and repositories.txt, which has one
# GROUP/NAME on each line. Create a pipeline schedule such as "17 6 1 * *", and a masked variable
# FLEET_TOKEN with `read_repository` on them all.
.fleet:
  image: rust:1.95
  cache:
    key: persona-audit-v0.2.0
    paths: [.persona-audit-tool/]
    when: always
  before_script:
    - tool=$CI_PROJECT_DIR/.persona-audit-tool
    - test -x "$tool/bin/persona-audit" || (cd / && cargo install --locked --root "$tool" --git https://github.com/YOUR_ACCOUNT/persona-audit --tag v0.2.0)
    - export PATH="$tool/bin:$PATH"

fleet-audit:
  extends: .fleet
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  # To go faster, raise this and SHARDS below.
  parallel: 3
  script:
    - |
      # Git's own shell expands it, so that no command line holds the token.
      helper='!f() { echo username=oauth2; echo "password=$FLEET_TOKEN"; }; f'
      tr -d '\r' <repositories.txt | awk -v shard="$CI_NODE_INDEX" -v shards="$CI_NODE_TOTAL" \
        'NF && $1 !~ /^#/ && n++ % shards == shard - 1 { print $1 }' >mine.txt
      mkdir clones
      set --
      while read -r name; do
        # One that can't be cloned becomes a row that says so.
        GIT_TERMINAL_PROMPT=0 git -c credential.helper="$helper" clone --quiet --bare --single-branch \
          "$CI_SERVER_URL/$name" "clones/$name" </dev/null || true
        set -- "$@" "./$name"
      done <mine.txt
      report=$PWD/shard-$CI_NODE_INDEX.json
      if [ $# -eq 0 ]; then
        echo '{"schema": 1, "repositories": []}' >"$report"
      else
        persona-audit -C clones fleet "$@" --policy ../policy.yaml --since 1mo --output "$report" || test -s "$report"
      fi
  artifacts:
    paths: [shard-*.json]

fleet-report:
  extends: .fleet
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: always
  needs: [fleet-audit]
  variables:
    SHARDS: "3"
  script:
    - |
      # Each by name, so that one which never came is a row too.
      set --
      for shard in $(seq "$SHARDS"); do set -- "$@" "shard-$shard.json"; done
      # Status 2 says that a repository could not be read; the last command passes it on.
      persona-audit fleet "$@" shard-*.json --output fleet.html || true
      persona-audit fleet "$@" shard-*.json --output fleet.json || true
      persona-audit fleet "$@" shard-*.json
  artifacts:
    when: always
    expire_in: 1 year
    paths: [fleet.html, fleet.json]

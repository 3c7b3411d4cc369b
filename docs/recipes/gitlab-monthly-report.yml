# Add to .gitlab-ci.yml, and create a pipeline schedule such as "17 6 1 * *".
agent-report:
  image: rust:1.95
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    GIT_DEPTH: "0"
  cache:
    key: persona-audit-v0.2.0
    paths: [.persona-audit-tool/]
    when: always
  before_script:
    - tool=$CI_PROJECT_DIR/.persona-audit-tool
    - test -x "$tool/bin/persona-audit" || (cd / && cargo install --locked --root "$tool" --git https://github.com/YOUR_ACCOUNT/persona-audit --tag v0.2.0)
    - export PATH="$tool/bin:$PATH"
  script:
    - persona-audit --since 1mo --format html --output agents.html
    - persona-audit --since 1mo --format markdown --output agents.md
    - persona-audit --since 1mo
  artifacts:
    when: always
    expire_in: 1 year
    paths: [agents.html, agents.md]

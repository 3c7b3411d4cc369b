# Add to .gitlab-ci.yml. Fails a merge request that adds drift or a permission leak.

# Without these rules a merge request gets a second pipeline that holds only this job, and that one
# decides the merge. If the file has `workflow:` rules already, see that they include the first.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always

agents:
  image: rust:1.95
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  cache:
    key: persona-audit-v0.1.0
    paths: [.persona-audit-tool/]
    when: always
  before_script:
    - tool=$CI_PROJECT_DIR/.persona-audit-tool
    - test -x "$tool/bin/persona-audit" || (cd / && cargo install --locked --root "$tool" --git https://github.com/YOUR_ACCOUNT/persona-audit --tag v0.1.0)
    - export PATH="$tool/bin:$PATH"
  script:
    # The first variable is set only in merged-results pipelines, whose HEAD holds the target branch.
    - persona-audit check --rev HEAD --base "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"

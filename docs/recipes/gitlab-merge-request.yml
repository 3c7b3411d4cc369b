# Add to .gitlab-ci.yml. Fails a merge request that adds drift or a permission leak, and comments on
# what it changes. Set these two variables on the group, where no branch can edit them:
#   PERSONA_AUDIT_POLICY  of type File: the policy. Optional.
#   PERSONA_AUDIT_TOKEN   masked: a token with the `api` scope and the Reporter role. Without it, as in
#                         a fork, the changes are in the job's log and artifact.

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
    key: persona-audit-v0.2.0
    paths: [.persona-audit-tool/]
    when: always
  before_script:
    - tool=$CI_PROJECT_DIR/.persona-audit-tool
    - test -x "$tool/bin/persona-audit" || (cd / && cargo install --locked --root "$tool" --git https://github.com/YOUR_ACCOUNT/persona-audit --tag v0.2.0)
    - export PATH="$tool/bin:$PATH"
    - command -v jq || (apt-get update -qq && apt-get install -qq -y jq)
  script:
    # The first variable is set only in merged-results pipelines, whose HEAD holds the target branch.
    - set -- --rev HEAD --base "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}" ${PERSONA_AUDIT_POLICY:+--policy "$PERSONA_AUDIT_POLICY"}
    - rm -rf access.md && persona-audit diff "$@" --output access.md
    - |
      mark='<!-- persona-audit -->'
      request() {
        curl --silent --show-error --fail --max-time 60 --request "$1" --header 'Content-Type: application/json' \
          --header @<(printf 'PRIVATE-TOKEN: %s\n' "$PERSONA_AUDIT_TOKEN") "${@:3}" "$CI_API_V4_URL/$2"
      }
      body() { jq -n --arg mark "$mark" --rawfile text access.md '{body: ($mark + "\n" + $text)}'; }
      comment() {
        notes=projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes
        me=$(request GET user) || return
        for ((page = 1; ; page++)); do
          listed=$(request GET "$notes?per_page=100&page=$page") || return
          [ "$(jq length <<<"$listed")" -gt 0 ] || break
          # Anyone can write the mark, so the author must be right too.
          id=$(jq -r --arg mark "$mark" --argjson me "$me" \
            'map(select(.author.id == $me.id and (.body | startswith($mark)))) | first | .id // empty' <<<"$listed")
          if [ -n "$id" ]; then
            request PUT "$notes/$id" --data-binary @<(body) >/dev/null
            return
          fi
        done
        [ "$(head -n 1 access.md)" = '### Agent access: no change' ] || request POST "$notes" --data-binary @<(body) >/dev/null
      }
      if [ -z "${PERSONA_AUDIT_TOKEN-}" ] || ! comment; then
        echo "No comment was posted. The changes follow, and are in the artifact access.md."
        persona-audit diff "$@"
      fi
    - persona-audit check "$@"
  artifacts:
    when: always
    expose_as: Agent access
    paths: [access.md]

name: persona-audit
description: Check AI-agent definitions for drift and permission leaks, or report on their history
branding:
  icon: shield
  color: purple

inputs:
  command:
    description: "`check`, `audit`, or `install` to put the program on PATH and run nothing"
    default: check
  base:
    description: "check: report only what is new since this commit. The default is the base of a pull request or a merge group"
    default: ""
  policy:
    description: "An organisation's policy. A relative path is read from the base commit; an absolute one must be outside the examined repository"
    default: ""
  comment:
    description: "check: `false` posts no comment on the pull request"
    default: "true"
  token:
    description: "check: posts the comment, and needs `pull-requests: write`"
    default: ${{ github.token }}
  sarif-file:
    description: "check: also write all findings here, old and new, as SARIF"
    default: ""
  since:
    description: "audit: where the window starts"
    default: 1mo
  fail-under:
    description: "audit: fail if a smaller percentage of the agents is compliant"
    default: ""
  html-file:
    description: "audit: also write the report here, as one HTML page"
    default: ""
  working-directory:
    description: The repository to examine
    default: .
  install:
    description: "`false` uses the persona-audit that is already on PATH"
    default: "true"

runs:
  using: composite
  steps:
    - id: sources
      name: Identify the sources
      if: inputs.install != 'false'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock src hooks fixtures schemas -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >>"$GITHUB_OUTPUT"

    - id: cache
      name: Reuse an earlier build
      if: inputs.install != 'false'
      uses: actions/cache/restore@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0
      with:
        path: ${{ runner.temp }}/persona-audit
        key: persona-audit-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.digest }}

    - name: Install
      if: inputs.install != 'false'
      shell: bash
      run: | # zizmor: ignore[github-env] the folder is the runner's own, and no input has a say in it
        # From here, so that the examined repository's own toolchain file has no say.
        cd "$GITHUB_ACTION_PATH"
        root=$RUNNER_TEMP/persona-audit
        [ -d "$root/bin" ] || cargo install --locked --path . --root "$root"
        echo "$root/bin" >>"$GITHUB_PATH"

    # Now, since actions/cache itself would save only after a job that passed.
    - name: Keep the build
      if: inputs.install != 'false' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0
      with:
        path: ${{ runner.temp }}/persona-audit
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Run
      if: inputs.command != 'install'
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        BASE: ${{ inputs.base }}
        POLICY: ${{ inputs.policy }}
        COMMENT: ${{ inputs.comment }}
        TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        SINCE: ${{ inputs.since }}
        FAIL_UNDER: ${{ inputs.fail-under }}
        HTML_FILE: ${{ inputs.html-file }}
        REPOSITORY: ${{ inputs.working-directory }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        cd -- "$REPOSITORY"
        stop() {
          echo "::error title=persona-audit::$1"
          exit 2
        }
        needs_history() {
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
            stop "The checkout is shallow. Give actions/checkout 'fetch-depth: 0'."
          fi
        }
        # Prints where the policy is. The branch being judged must have no say in it.
        policy_file() {
          if [[ $POLICY == /* || $POLICY == ?:* ]]; then
            # Each folder on the way, since the branch could make a later one a link to elsewhere.
            part=$POLICY top=$(git rev-parse --show-toplevel)
            while [ "$part" != "$(dirname "$part")" ]; do
              part=$(dirname "$part")
              [ ! "$part" -ef "$top" ] || stop "The policy is inside the examined repository. Give a relative path, or check the two out side by side." >&2
            done
            echo "$POLICY"
          else
            [ -n "$base" ] || [ "$COMMAND" = audit ] || stop "A policy with a relative path is read from the base, and this run has none." >&2
            git cat-file blob "${base:-HEAD}:$POLICY" >"$RUNNER_TEMP/policy.${POLICY##*.}" || stop "The base commit has no such policy." >&2
            echo "$RUNNER_TEMP/policy.${POLICY##*.}"
          fi
        }
        base=
        case $COMMAND in
          check)
            # The commit, so that nothing an earlier step left in the work tree is blamed on it.
            rev=HEAD
            if [ "${GITHUB_EVENT_NAME-}" = pull_request_target ]; then
              rev=$PULL_REQUEST_HEAD
              git cat-file -e "$rev^{commit}" 2>/dev/null ||
                stop "On pull_request_target the checkout is the base, and this one lacks the branch's head. Use the pull_request event."
            fi
            base=${BASE:-${MERGE_GROUP_BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}}
            # The push that creates a branch names zeros as the commit before it.
            [[ ! $base =~ ^0{40,}$ ]] || base=
            [ -z "$base" ] || needs_history
            arguments=(check "--rev=$rev" ${base:+"--base=$base"})
            # Code scanning closes every alert that an upload leaves out.
            log_format=github file=$SARIF_FILE file_arguments=(--format sarif ${base:+--standing})
            ;;
          audit)
            needs_history
            arguments=(audit "--since=$SINCE" ${FAIL_UNDER:+"--fail-under=$FAIL_UNDER"})
            log_format=text file=$HTML_FILE file_arguments=(--format html)
            ;;
          *) stop "The input 'command' must be check, audit or install." ;;
        esac
        if [ -n "$POLICY" ]; then
          policy=$(policy_file) || exit 2
          arguments+=("--policy=$policy")
        fi
        if [ -n "$base" ]; then
          persona-audit diff "${arguments[@]:1}" --output "$RUNNER_TEMP/access.md"
          cat "$RUNNER_TEMP/access.md" >>"$GITHUB_STEP_SUMMARY"
          if [ -n "$PULL_REQUEST" ] && [ "$COMMENT" != false ]; then
            bash "$GITHUB_ACTION_PATH/action/comment.sh" "$RUNNER_TEMP/access.md" || echo "::warning title=persona-audit::The comment was not posted."
          fi
        fi
        # Status 1 is the verdict, and is the same in every format; the last run passes it on.
        report() { persona-audit "${arguments[@]}" "$@" || [ $? -eq 1 ] || exit 2; }
        report --format markdown >>"$GITHUB_STEP_SUMMARY"
        [ -z "$file" ] || report "${file_arguments[@]}" "--output=$file"
        persona-audit "${arguments[@]}" --format "$log_format"

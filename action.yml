name: persona-audit
description: Check AI-agent definitions for drift and permission leaks, or report on their history
branding:
  icon: shield
  color: purple

inputs:
  command:
    description: "`check` or `audit`"
    default: check
  base:
    description: "check: report only what is new since this commit. In a pull request, the default is its target branch"
    default: ""
  sarif-file:
    description: "check: also write the findings here, as SARIF"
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
        digest=$(find Cargo.toml Cargo.lock src hooks fixtures -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >>"$GITHUB_OUTPUT"

    - name: Reuse an earlier build
      if: inputs.install != 'false'
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/persona-audit
        key: persona-audit-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.digest }}

    - name: Install
      if: inputs.install != 'false'
      shell: bash
      run: |
        # From here, so that the examined repository's own toolchain file has no say.
        cd "$GITHUB_ACTION_PATH"
        root=$RUNNER_TEMP/persona-audit
        [ -d "$root/bin" ] || cargo install --locked --path . --root "$root"
        echo "$root/bin" >>"$GITHUB_PATH"

    - name: Run
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        BASE: ${{ inputs.base }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        SINCE: ${{ inputs.since }}
        FAIL_UNDER: ${{ inputs.fail-under }}
        HTML_FILE: ${{ inputs.html-file }}
        REPOSITORY: ${{ inputs.working-directory }}
      run: |
        cd -- "$REPOSITORY"
        needs_history() {
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
            echo "::error title=persona-audit::The checkout is shallow. Give actions/checkout 'fetch-depth: 0'."
            exit 2
          fi
        }
        case $COMMAND in
          check)
            base=${BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}
            [ -z "$base" ] || needs_history
            arguments=(check ${base:+"--base=$base"})
            log_format=github file_format=sarif file=$SARIF_FILE
            ;;
          audit)
            needs_history
            arguments=(audit "--since=$SINCE" ${FAIL_UNDER:+"--fail-under=$FAIL_UNDER"})
            log_format=text file_format=html file=$HTML_FILE
            ;;
          *)
            echo "::error title=persona-audit::The input 'command' must be check or audit."
            exit 2
            ;;
        esac
        # Status 1 is the verdict, and is the same in every format; the last run passes it on.
        report() { persona-audit "${arguments[@]}" "$@" || [ $? -eq 1 ] || exit 2; }
        report --format markdown >>"$GITHUB_STEP_SUMMARY"
        [ -z "$file" ] || report --format "$file_format" "--output=$file"
        persona-audit "${arguments[@]}" --format "$log_format"

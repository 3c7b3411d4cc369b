//! Agents that run in CI: what they may do, and who can start them.

use crate::support::Repo;
use insta::assert_snapshot;
use serde_json::{Value, json};

const WORKFLOW: &str = ".github/workflows/helper.yml";
const FREE: &str = "run: claude -p \"$TEXT\" --dangerously-skip-permissions";
const OPEN_ACTION: &str = "uses: anthropics/claude-code-action@v1\nwith:\n  prompt: Label it.\n  github_token: ${{ github.token }}\n  allowed_non_write_users: '*'";

/// `keys` are the job's further lines, and `step` the lines of its last step.
fn workflow(on: &str, keys: &str, step: &str) -> String {
    let (keys, step) = (
        keys.replace('\n', "\n    "),
        step.replace('\n', "\n        "),
    );
    format!(
        "on: {on}\njobs:\n  helper:\n    runs-on: ubuntu-latest\n    {keys}\n    steps:\n      - uses: actions/checkout@v4\n      - {step}\n"
    )
}

fn on_comment(step: &str) -> String {
    workflow("issue_comment", "", step)
}

fn with_arguments(arguments: &str) -> String {
    on_comment(&format!("{OPEN_ACTION}\n  claude_args: {arguments}"))
}

/// The severity of the rule's finding, or nothing.
fn exposure(repo: &Repo) -> String {
    let findings = repo.findings(&[]).into_iter();
    let mut found = findings.filter(|finding| finding["rule"] == "exposed-ci-agent");
    found.next().map_or(String::new(), |finding| {
        finding["severity"].as_str().unwrap().to_owned()
    })
}

#[track_caller]
fn judged(cases: &[(String, &str)]) {
    let repo = Repo::folder();
    for (text, severity) in cases {
        assert_eq!(exposure(repo.write(WORKFLOW, text)), *severity, "{text}");
    }
}

fn jobs(repo: &Repo) -> Vec<Value> {
    let report = repo
        .run(&["permissions", "--format", "json"])
        .exits(0)
        .json();
    let components = report["components"].as_array().unwrap().iter();
    components
        .filter(|component| component["kind"] == "ci_job")
        .cloned()
        .collect()
}

#[test]
fn a_commit_that_lets_any_commenter_reach_a_free_agent_is_refused() {
    let repo = Repo::new();
    repo.commit();
    repo.run(&["hook", "install"]).exits(0);
    let refusal = repo.write(WORKFLOW, on_comment(FREE)).try_commit().exits(1);
    assert_snapshot!(refusal.stderr);

    let gated = "if: github.event.comment.author_association == 'OWNER'";
    repo.write(WORKFLOW, workflow("issue_comment", gated, FREE))
        .try_commit()
        .exits(0)
        .says("warning[access-widened]");
    assert_eq!(
        repo.replace(WORKFLOW, "ubuntu-latest", "macos-latest")
            .try_commit()
            .exits(0)
            .stderr,
        ""
    );
    repo.replace(WORKFLOW, gated, "")
        .try_commit()
        .exits(1)
        .says("error[exposed-ci-agent]");
}

#[test]
fn each_harness_is_found_by_its_action_and_its_command_line() {
    let repo = Repo::folder();
    for (harness, step, severity) in [
        (
            "claude_code",
            "run: |\n  npm install -g @anthropic-ai/claude-code\n  claude --version\n  echo \"${{ github.event.comment.body }}\" | timeout 600 claude \\\n    --print --allowedTools=Bash > out.txt",
            "error",
        ),
        (
            "claude_code",
            "run: OUT=$(npx -y @anthropic-ai/claude-code@2 -p hello --permission-mode bypassPermissions)",
            "error",
        ),
        (
            "claude_code",
            "run: claude -p hello $FLAGS\nenv: {FLAGS: --dangerously-skip-permissions}",
            "error",
        ),
        (
            "claude_code",
            "run: claude -p hello --dangerously-skip-permissions --tools Read,Grep",
            "",
        ),
        (
            "claude_code",
            "run: claude -p hello --dangerously-skip-permissions --disallowedTools Bash",
            "error",
        ),
        (
            "claude_code",
            "uses: anthropics/claude-code-base-action@beta\nwith: {allowed_tools: 'Read,Bash'}",
            "error",
        ),
        (
            "claude_code",
            "uses: anthropics/claude-code-action@v1\nwith: {claude_args: --dangerously-skip-permissions}",
            "",
        ),
        ("codex", "run: codex exec --yolo hello", "error"),
        (
            "codex",
            "run: sudo -u ci bash -c 'cd web && codex exec --yolo hello'",
            "error",
        ),
        (
            "codex",
            "run: docker run --rm tools codex exec --yolo hello",
            "warning",
        ),
        ("codex", "run: codex exec --full-auto hello", ""),
        (
            "codex",
            "uses: openai/codex-action@v1\nwith: {allow-users: '*', codex-args: '[\"-s\", \"danger-full-access\"]'}",
            "error",
        ),
        (
            "codex",
            "uses: openai/codex-action@v1\nwith: {sandbox: danger-full-access}",
            "",
        ),
        ("gemini_cli", "run: gemini -y -p hello", "error"),
        ("gemini_cli", "run: gemini -p hello", ""),
        (
            "gemini_cli",
            "uses: google-github-actions/run-gemini-cli@v0",
            "error",
        ),
        (
            "gemini_cli",
            "uses: google-github-actions/run-gemini-cli@v0\nwith:\n  settings: |\n    {\"debug\": ${{ vars.DEBUG }}, \"tools\": {\"core\": [\"run_shell_command(echo)\"]}}",
            "",
        ),
        (
            "gemini_cli",
            "uses: google-github-actions/run-gemini-cli@v0\nwith: {settings: '{\"coreTools\": []}'}",
            "warning",
        ),
        ("opencode", "run: opencode run hello", "error"),
        (
            "opencode",
            "run: opencode run hello\nenv: {OPENCODE_PERMISSION: '{\"bash\": \"deny\"}'}",
            "",
        ),
        ("opencode", "uses: anomalyco/opencode/github@latest", ""),
        (
            "vscode_copilot",
            "run: copilot -p hello --allow-all-tools",
            "error",
        ),
        (
            "vscode_copilot",
            "run: copilot -p hello --allow-tool 'shell(gh issue:*)' --allow-tool write",
            "",
        ),
        (
            "vscode_copilot",
            "run: copilot -p hello --yolo --deny-tool shell write",
            "",
        ),
        (
            "cursor",
            "run: ~/.local/bin/cursor-agent -p --force hello",
            "error",
        ),
        ("cursor", "run: cursor-agent -p hello", ""),
        (
            "kiro",
            "run: kiro-cli chat --no-interactive --trust-tools=read,shell hello",
            "error",
        ),
        (
            "kiro",
            "run: kiro-cli chat --no-interactive --trust-tools=read hello",
            "",
        ),
    ] {
        repo.write(WORKFLOW, on_comment(step));
        let found: Vec<_> = jobs(&repo)
            .iter()
            .map(|job| (job["name"].clone(), job["harnesses"].clone()))
            .collect();
        assert_eq!(
            (found, exposure(&repo).as_str()),
            (vec![(json!("helper"), json!([harness]))], severity),
            "{step}"
        );
    }
}

#[test]
fn only_a_shell_that_runs_anything_is_exposed() {
    judged(&[
        (
            with_arguments("--allowedTools 'Bash(gh issue:*),Write'"),
            "",
        ),
        (with_arguments("--model ${{ vars.MODEL }}"), ""),
        (
            with_arguments("--allowedTools Read 'Bash(python3:*)'"),
            "error",
        ),
        (
            with_arguments("--allowedTools '${{ vars.TOOLS }}'"),
            "warning",
        ),
        (with_arguments("${{ vars.FLAGS }}"), "warning"),
        (
            with_arguments("--allowedTools Bash").replace("'*'", "octocat"),
            "",
        ),
        (
            with_arguments("--allowedTools Bash").replace("'*'", "${{ github.actor }}"),
            "error",
        ),
        (
            with_arguments("--allowedTools Bash").replace("github_token", "other"),
            "",
        ),
        (
            with_arguments("--allowedTools Bash")
                .replace("allowed_non_write_users", "allowed_bots"),
            "warning",
        ),
    ]);
}

#[test]
fn only_an_event_that_outsiders_raise_exposes() {
    let on = |events: &str| workflow(events, "", FREE);
    judged(&[
        (on("[push, pull_request, workflow_dispatch, schedule]"), ""),
        (on("[push, pull_request_target]"), "error"),
        (on("{issues: {types: [labeled, assigned]}}"), ""),
        (on("{issues: {types: opened}}"), "error"),
        (on("{discussion_comment: }"), "error"),
    ]);
}

#[test]
fn a_condition_counts_if_it_holds_every_outsider_back() {
    let member =
        "contains(fromJSON('[\"OWNER\", \"MEMBER\"]'), github.event.comment.author_association)";
    let unless = |test: &str| {
        workflow(
            "[issues, issue_comment]",
            &format!("if: >-\n  {test}"),
            FREE,
        )
    };
    judged(&[
        (
            unless(&format!(
                "${{{{ contains(github.event.comment.body, '/fix') && {member} }}}}"
            )),
            "",
        ),
        (
            unless(&format!("github.event_name == 'issues' || {member}")),
            "error",
        ),
        (
            unless(&format!(
                "github.event_name == 'workflow_dispatch' || ({member})"
            )),
            "",
        ),
        (unless(&format!("!{member}")), "error"),
        (
            unless("github.event.comment.author_association != 'NONE'"),
            "",
        ),
        (unless("github.actor == github.repository_owner"), ""),
        (
            unless("github.event.issue.author_association == 'OWNER'"),
            "error",
        ),
        (
            unless(
                "github.event_name == 'issues' && github.event.issue.author_association == 'OWNER'",
            ),
            "",
        ),
        (
            unless(
                "github.actor != 'dependabot[bot]' && contains(github.event.comment.body, '.label || x')",
            ),
            "error",
        ),
        (
            unless("github.event.comment.user.login == github.event.issue.user.login"),
            "error",
        ),
        (
            unless("contains(github.event.issue.labels.*.name, 'approved')"),
            "",
        ),
        (unless("github.event.action == 'labeled'"), ""),
        (
            unless("github.event.pull_request.head.repo.fork == false"),
            "",
        ),
        (unless("needs.sort.outputs.kind == 'bug'"), "warning"),
        (unless(&"(".repeat(5000)), "error"),
    ]);
}

#[test]
fn a_check_in_an_earlier_step_or_job_counts() {
    let check = "run: gh api repos/$REPO/collaborators/$USER/permission | grep -q admin";
    let first = |keys: &str, step: &str| {
        format!(
            "{}  first:\n    {keys}\n    steps:\n      - {step}\n",
            workflow("issues", "needs: [first]", FREE)
        )
    };
    judged(&[
        (
            on_comment(FREE).replace("uses: actions/checkout@v4", check),
            "",
        ),
        (on_comment(FREE) + &format!("      - {check}\n"), "error"),
        (first("", check), ""),
        (first("if: github.actor == 'octocat'", "run: make"), ""),
        (first("needs: helper", "run: make"), "error"),
        (workflow("issues", "environment: agents", FREE), "warning"),
    ]);
}

#[test]
fn a_called_workflow_or_action_is_as_open_as_its_callers() {
    let caller =
        |keys: &str| format!("on: issues\njobs:\n  call:\n    {keys}\n    uses: ./{WORKFLOW}\n");
    let repo = Repo::new();
    repo.write(WORKFLOW, workflow("workflow_call", "", FREE))
        .write(
            ".github/workflows/main.yml",
            caller("if: github.actor == 'octocat'"),
        )
        .commit();
    assert_eq!(exposure(&repo), "");
    assert!(
        repo.write(".github/workflows/main.yml", caller(""))
            .staged_problems()
            .contains(&"exposed-ci-agent".to_owned())
    );

    let repo = Repo::folder();
    repo.write(
        ".github/actions/ask/action.yml",
        format!("runs:\n  using: composite\n  steps:\n    - {FREE}\n"),
    );
    assert_eq!(
        (&jobs(&repo)[0]["name"], exposure(&repo).as_str()),
        (&json!("ask"), "")
    );
    assert_eq!(
        exposure(repo.write(WORKFLOW, on_comment("uses: ./.github/actions/ask"))),
        "error"
    );
}

#[test]
fn a_jobs_flags_lie_over_the_projects_settings() {
    let repo = Repo::folder();
    let step = "run: >-\n  claude -p hello\n  --allowedTools 'Bash(git *),Edit(docs/**)'\n  --settings '{\"permissions\": {\"deny\": [\"Edit(docs/legal/**)\"]}}'";
    repo.write(WORKFLOW, workflow("push", "", step)).write(
        ".claude/settings.json",
        r#"{"permissions": {"allow": ["Bash(make *)"], "deny": ["Bash(git push *)"]}}"#,
    );
    for (action, target, answer, path, line) in [
        ("run", "git commit", "allowed", WORKFLOW, 10),
        ("run", "git push", "denied", ".claude/settings.json", 1),
        ("run", "make", "denied", WORKFLOW, 9),
        ("write", "docs/a.md", "allowed", WORKFLOW, 10),
        ("write", "docs/legal/a.md", "denied", WORKFLOW, 11),
    ] {
        let reply = &repo
            .run(&[
                "can",
                action,
                target,
                "--as",
                "ci_job:helper",
                "--format",
                "json",
            ])
            .exits(0)
            .json()["answers"][0];
        let because = &reply["because"][0];
        assert_eq!(
            json!([reply["answer"], because["path"], because["line"]]),
            json!([answer, path, line]),
            "{target}"
        );
    }

    let repo = Repo::new();
    repo.write(WORKFLOW, on_comment("run: opencode run hello"))
        .write("opencode.json", r#"{"permission": {"bash": "ask"}}"#)
        .commit();
    assert_eq!(exposure(&repo), "");
    assert!(
        repo.remove("opencode.json")
            .staged_problems()
            .contains(&"exposed-ci-agent".to_owned())
    );
}

#[test]
fn a_wider_job_warns_and_a_narrower_one_is_silent() {
    let repo = Repo::new();
    let closed = with_arguments("--allowedTools 'Bash(gh issue view:*)'").replace("'*'", "octocat");
    repo.write(WORKFLOW, &closed).commit();
    repo.replace(WORKFLOW, "issue view", "issue")
        .replace(WORKFLOW, "octocat", "'*'");
    assert_eq!(repo.staged_problems(), ["access-widened"]);
    assert_snapshot!(repo.run(&["diff"]).exits(0).stdout);
    repo.commit();
    assert_eq!(repo.write(WORKFLOW, closed).staged_problems(), [""; 0]);
}

#[test]
fn a_new_job_that_leaves_the_projects_limits_behind_only_warns() {
    let repo = Repo::new();
    repo.write(".codex/config.toml", "sandbox_mode = \"read-only\"\n")
        .commit();
    repo.write(
        WORKFLOW,
        workflow("push", "", "uses: openai/codex-action@v1"),
    );
    assert_eq!(repo.staged_problems(), ["access-widened"]);
}

#[test]
fn gitlab_jobs_are_read_and_only_ever_warn() {
    let pipeline = |prompt: &str| {
        format!(
            "spec:\n  inputs: {{stage: }}\n---\nask:\n  rules:\n    - if: '$CI_PIPELINE_SOURCE == \"web\"'\n  script:\n    - !reference [.setup, script]\n    - >\n      claude -p \"{prompt}\"\n      --allowedTools \"Bash Read\"\n"
        )
    };
    let repo = Repo::folder();
    repo.write(".gitlab-ci.yml", pipeline("Review this branch."));
    let job = &jobs(&repo)[0];
    assert_eq!(
        json!([job["name"], job["line"], job["triggers"], job["outsiders"]]),
        json!(["ask", 10, ["web"], "no"])
    );
    assert_eq!(exposure(&repo), "");
    assert_eq!(
        exposure(repo.write(".gitlab-ci.yml", pipeline("$AI_FLOW_INPUT"))),
        "warning"
    );
}

#[test]
fn a_workflow_that_starts_no_agent_is_never_a_problem() {
    let repo = Repo::new();
    repo.commit();
    let texts: [Vec<u8>; 5] = [
        on_comment("run: |\n  copilot svc deploy -p prod\n  ssh-agent -p 1\n  echo claude -p hello > .claude-log").into(),
        b"# Written with Claude and Cursor\non: [push\njobs: {".to_vec(),
        b"name: Caf\xe9 \xff\non: push\n".to_vec(),
        "# \u{202e}reversed\non: push\n".into(),
        vec![b'#'; 3 << 20],
    ];
    for text in texts {
        assert_eq!(repo.write(WORKFLOW, text).staged_problems(), [""; 0]);
        assert_eq!(jobs(&repo), [Value::Null; 0]);
    }
    assert_eq!(
        repo.write(WORKFLOW, on_comment(FREE) + "  broken: [\n")
            .staged_problems(),
        ["unreadable"]
    );
}

//! What is new in a change: gains, exceptions and the locked core.

use crate::support::{AGENT, ROLE, Repo, agent, role};

const CONFIG: &str = "persona-audit.yaml";
const NONE: [&str; 0] = [];

fn with_reviewer() -> Repo {
    let repo = Repo::new();
    repo.write(AGENT, agent("reviewer", "Read, Grep")).commit();
    repo
}

fn fingerprint(repo: &Repo, rule: &str) -> String {
    repo.git(&["add", "-A"]).exits(0);
    let found = repo
        .findings(&["--staged"])
        .into_iter()
        .find(|finding| finding["rule"] == rule)
        .unwrap();
    found["fingerprint"].as_str().unwrap().to_owned()
}

#[test]
fn old_findings_never_refuse_however_they_move() {
    let repo = with_reviewer();
    repo.append(AGENT, "Run the test suite first.").commit();
    let before = repo.findings(&[])[0]["fingerprint"].clone();
    assert_eq!(
        repo.replace(AGENT, "Act as", "Be brief.\n\nAct as")
            .staged_problems(),
        NONE
    );
    repo.git(&["mv", AGENT, ".claude/agents/moved.md"]).exits(0);
    assert_eq!(
        (
            repo.staged_problems(),
            &repo.findings(&[])[0]["fingerprint"]
        ),
        (vec![], &before)
    );
    assert_eq!(
        repo.replace(".claude/agents/moved.md", "name: reviewer", "name: critic")
            .staged_problems(),
        NONE
    );
    assert_eq!(
        repo.append(".claude/agents/moved.md", "Run the test suite first.")
            .staged_problems(),
        ["prose-claim"]
    );
}

#[test]
fn the_hook_judges_the_index_and_not_the_work_tree() {
    let repo = with_reviewer();
    repo.write(AGENT, agent("reviewer", "Read, Bash"));
    assert_eq!(repo.problems(&["--staged"]), NONE);
    repo.git(&["add", "-A"]).exits(0);
    repo.write(AGENT, agent("reviewer", "Read"))
        .write(CONFIG, "rules: {permission-widened: off}\n");
    assert_eq!(repo.problems(&["--staged"]), ["permission-widened"]);
}

#[test]
fn a_gain_is_seen_however_it_comes() {
    let gains = |repo: &Repo| {
        repo.git(&["add", "-A"]).exits(0);
        let found = repo.findings(&["--staged"]).into_iter().filter(|finding| {
            finding["rule"] == "permission-widened" && finding["severity"] == "error"
        });
        found
            .map(|finding| finding["capability"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        gains(with_reviewer().replace(AGENT, "tools:", "memory: project\ntools:")),
        ["write"]
    );
    assert_eq!(
        gains(with_reviewer().replace(AGENT, "work of", "work --- of")).len(),
        5
    );
    let renamed = agent("reviewer", "Read, Bash").replace("name: reviewer", "name: critic");
    assert_eq!(
        gains(
            with_reviewer()
                .remove(AGENT)
                .write(".claude/agents/team/critic.md", renamed)
        ),
        ["shell"]
    );

    let repo = Repo::new();
    repo.write(AGENT, agent("reviewer", "Read, Bash"))
        .write(
            ".claude/settings.json",
            r#"{"permissions": {"deny": ["Bash"]}}"#,
        )
        .commit();
    assert_eq!(gains(repo.remove(".claude/settings.json")), ["shell"]);

    let repo = Repo::new();
    repo.write(ROLE, role("targets: claude_code\n", "Review."))
        .run(&["sync"])
        .exits(0);
    repo.commit();
    assert_eq!(
        gains(
            repo.remove(ROLE)
                .remove(".personas/.lock/reviewer.json")
                .replace(AGENT, "Glob\nreadonly: true", "Bash")
        ),
        ["shell"]
    );
}

#[test]
fn new_agents_narrowing_and_mending_pass_and_a_roles_gain_does_not() {
    let repo = with_reviewer();
    assert_eq!(
        repo.write(".claude/agents/builder.md", agent("builder", "Read, Bash"))
            .write(AGENT, agent("reviewer", "Read"))
            .staged_problems(),
        NONE
    );
    repo.replace(".claude/agents/builder.md", "description:", "descripton:")
        .write(".personas/qa.md", role("", "Test."))
        .run(&["sync"])
        .exits(0);
    repo.commit();
    repo.write(".claude/agents/builder.md", agent("builder", "Read, Bash"));
    repo.write(
        ".personas/qa.md",
        role("allowed_capabilities: [read, shell]\n", "Test."),
    )
    .run(&["sync"])
    .exits(0);
    assert_eq!(repo.staged_problems(), ["permission-widened"]);
    repo.run(&["check", "--staged"])
        .exits(1)
        .says(".personas/qa.md")
        .says("`qa` gains shell");
}

#[test]
fn check_base_reports_what_the_branch_adds() {
    let repo = with_reviewer();
    repo.write(
        ".claude/agents/old.md",
        agent("old", "Read") + "Run the test suite.\n",
    )
    .commit();
    repo.git(&["checkout", "-qb", "topic"]).exits(0);
    repo.write(AGENT, agent("reviewer", "Read, Bash")).commit();
    assert_eq!(repo.problems(&["--base", "main"]), ["permission-widened"]);
    assert_eq!(repo.problems(&["--rev", "main"]), ["prose-claim"]);
    let gain = repo.findings(&["--base", "main", "--rev", "topic"])[0]["fingerprint"]
        .as_str()
        .unwrap()
        .to_owned();
    repo.run(&["accept", "012345678901", "--reason", "Runs the linter"])
        .exits(2)
        .says("--base");
    repo.run(&[
        "accept",
        &gain,
        "--reason",
        "Runs the linter",
        "--base",
        "main",
    ])
    .exits(0);
    assert_eq!(repo.problems(&["--base", "main"]), LOOSENED);
    repo.run(&["check", "--base", "nowhere"])
        .exits(2)
        .says("nowhere");
}

#[test]
fn an_exception_covers_one_offence_until_it_expires() {
    let repo = with_reviewer();
    repo.write(AGENT, agent("reviewer", "Read, Bash"));
    repo.run(&[
        "accept",
        &fingerprint(&repo, "permission-widened"),
        "--reason",
        "Runs: the \"linter\" # only",
        "--until",
        "2999-01-01",
    ])
    .exits(0);
    assert_eq!(repo.staged_problems(), LOOSENED);
    assert_eq!(
        repo.write(AGENT, agent("reviewer", "Read, Bash, Edit"))
            .staged_problems(),
        ["permission-widened", "policy-loosened"]
    );
    repo.write(AGENT, agent("reviewer", "Read, Bash"))
        .replace(CONFIG, "2999-01-01", "2020-01-01")
        .git(&["add", "-A"]);
    repo.run(&["check", "--staged"])
        .exits(1)
        .says("expired on 2020-01-01");
    repo.run(&[
        "accept",
        &fingerprint(&repo, "permission-widened"),
        "--reason",
        "Renewed",
    ])
    .exits(0);
    assert_eq!(repo.staged_problems(), LOOSENED);
    assert_eq!(repo.read(CONFIG).matches("fingerprint").count(), 1);
}

#[test]
fn an_exception_does_not_pass_to_a_namesake() {
    let repo = Repo::new();
    let bypassing = agent("reviewer", "Read\npermissionMode: bypassPermissions");
    repo.write("z/.claude/agents/reviewer.md", &bypassing);
    repo.run(&[
        "accept",
        &fingerprint(&repo, "approval-bypass"),
        "--reason",
        "Sandboxed",
    ])
    .exits(0);
    repo.commit();
    assert_eq!(
        repo.write(AGENT, &bypassing).staged_problems(),
        ["approval-bypass"]
    );
    repo.run(&[
        "accept",
        &fingerprint(&repo, "approval-bypass"),
        "--reason",
        "Sandboxed too",
    ])
    .exits(0);
    assert_eq!(repo.staged_problems(), LOOSENED);
    assert_eq!(repo.problems(&[]), NONE);
}

#[test]
fn accept_keeps_comments_in_any_layout() {
    for config in [
        "# top\ntargets: [claude_code] # why",
        "# top\r\naccepted:\r\n    # old\r\n    - fingerprint: 012345678901\r\n      reason: Old # why\r\nrules: {}\r\n",
        "accepted: [] # why\n# top\n",
        "accepted: # why\n# top\nexclude: [x]\n",
        "# top\naccepted: [{fingerprint: 1e5, reason: Old}] # why\n",
        "# top\n# why\n",
        "---\n# top\n{targets: [codex]} # why\n",
    ] {
        let repo = with_reviewer();
        repo.write(CONFIG, config)
            .append(AGENT, "Run the test suite.");
        repo.run(&[
            "accept",
            &fingerprint(&repo, "prose-claim"),
            "--reason",
            "Meant",
        ])
        .exits(0);
        let after = repo.read(CONFIG);
        assert!(
            after.contains("# top")
                && after.contains("# why")
                && after.contains("Old") == config.contains("Old"),
            "{after}"
        );
        assert_eq!(after.contains("\r\n"), config.contains("\r\n"));
        assert_eq!(repo.staged_problems(), LOOSENED, "{after}");
    }
}

#[test]
fn a_slip_in_the_configuration_stops_the_run_and_suggests_the_key() {
    let repo = with_reviewer();
    for (config, place, help) in [
        ("targets: [codex]\nexlude: [a]\n", "yaml:2:1", "`exclude`"),
        ("rules: {prose-clam: off}\n", "yaml:1:9", "`prose-claim`"),
        ("targets: [claude]\n", "yaml:1:11", "`claude_code`"),
        (
            "accepted:\n  - {fingerprint: abc, reason: x, until: 01/02/2027}\n",
            "yaml:2:",
            "ambiguous",
        ),
    ] {
        repo.write(CONFIG, config).git(&["add", "-A"]);
        repo.run(&["check"]).exits(2).says(place).says(help);
        repo.run(&["check", "--staged"]).exits(2).says(place);
    }
    repo.commit();
    assert_eq!(
        repo.write(CONFIG, "rules: {Fluff: OFF}\n")
            .staged_problems(),
        LOOSENED
    );
}

const LOOSENED: [&str; 1] = ["policy-loosened"];

const CORE: &str = "core:\n  locked: true\n  max_capabilities: [read, write]\n  core_values: [Say what you could not check.]\n  \
                    hard_boundaries: [Never push to a remote.]\n  rules: [prose-claim]\n  reason: First review\n";

fn with_core() -> Repo {
    let repo = Repo::new();
    repo.write(CONFIG, CORE)
        .write(ROLE, role("hard_boundaries: Never guess.\n", "Review."))
        .run(&["sync"])
        .exits(0);
    repo.commit();
    repo
}

#[test]
fn the_core_reaches_every_prompt() {
    let repo = with_core();
    for path in [
        AGENT,
        ".codex/agents/reviewer.toml",
        ".roomodes",
        ".kiro/agents/reviewer.json",
    ] {
        assert!(
            [
                "Say what you could not check.",
                "Never push to a remote.",
                "Never guess."
            ]
            .iter()
            .all(|line| repo.read(path).contains(line)),
            "{path}"
        );
    }
}

#[test]
fn a_locked_core_is_weakened_only_alone_and_with_a_new_reason() {
    for weaker in [
        CORE.replace("true", "false"),
        CORE.replace("write]", "write, shell]"),
        CORE.replace("Never push to a remote.", ""),
        CORE.replace("[prose-claim]", "[]"),
        "core:\n  reason: First review\n".to_owned(),
    ] {
        let repo = with_core();
        repo.write(CONFIG, format!("{weaker}rules: {{core-loosened: off}}\n"))
            .run(&["sync"])
            .exits(0);
        assert_eq!(
            repo.staged_problems(),
            ["core-loosened", "policy-loosened"],
            "{weaker}"
        );
        assert_eq!(
            repo.replace(CONFIG, "First", "Second").staged_problems(),
            LOOSENED,
            "{weaker}"
        );
        assert_eq!(
            repo.write(".claude/agents/qa.md", agent("qa", "Read"))
                .staged_problems(),
            ["core-loosened", "policy-loosened"],
            "{weaker}"
        );
    }
    let repo = with_core();
    repo.remove(CONFIG).run(&["sync"]).exits(0);
    assert_eq!(repo.staged_problems(), ["core-loosened"]);
}

#[test]
fn a_change_is_judged_by_the_core_of_its_parent() {
    let repo = with_core();
    repo.write(".claude/agents/qa.md", agent("qa", "Read, Bash"));
    repo.run(&[
        "accept",
        &fingerprint(&repo, "core-exceeded"),
        "--reason",
        "Please",
    ])
    .exits(2)
    .says("protects");
    repo.write(
        CONFIG,
        format!("{CORE}exclude: [.claude/agents/qa.md]\nrules: {{core-exceeded: off, prose-claim: note}}\n"),
    );
    assert_eq!(repo.staged_problems(), ["core-exceeded", "policy-loosened"]);
    assert_eq!(
        repo.write(
            ".claude/agents/qa.md",
            agent("qa", "Read") + "Run the test suite.\n"
        )
        .staged_problems(),
        ["policy-loosened", "prose-claim"]
    );
    repo.write(".claude/agents/qa.md", agent("qa", "Read, Bash"))
        .write(
            CONFIG,
            CORE.replace("write]", "write, shell]")
                .replace("First", "Second"),
        );
    assert_eq!(repo.staged_problems(), ["core-exceeded", "core-loosened"]);
}

#[test]
fn merging_a_core_that_was_rightly_weakened_passes() {
    let repo = with_core();
    repo.run(&["hook", "install"]).exits(0);
    repo.git(&["checkout", "-qb", "topic"]).exits(0);
    repo.write(
        CONFIG,
        CORE.replace("write]", "write, shell]")
            .replace("First", "Second"),
    )
    .try_commit()
    .exits(0);
    repo.write(".claude/agents/qa.md", agent("qa", "Read, Bash"))
        .try_commit()
        .exits(0);
    repo.git(&["checkout", "-q", "main"]).exits(0);
    repo.git(&["merge", "--no-ff", "topic"]).exits(0);
}

#[test]
fn a_claim_that_other_tools_can_meet_refuses_nothing() {
    let search = "Look for leftovers:\n\n```bash\ngrep -rn TODO src\n```";
    assert_eq!(
        with_reviewer().append(AGENT, search).staged_problems(),
        NONE
    );
    let history = search.replace("grep -rn TODO", "git log");
    assert_eq!(
        with_reviewer().append(AGENT, &history).staged_problems(),
        ["prose-claim"]
    );

    let refuses = |capabilities: &str, body: &str| {
        let repo = Repo::new();
        repo.write(
            ROLE,
            role(&format!("allowed_capabilities: [{capabilities}]\n"), body),
        );
        repo.findings(&[])
            .iter()
            .any(|finding| finding["rule"] == "prose-claim")
    };
    assert!(refuses("read", search));
    assert!(refuses("read", "Fetch the linked Jira ticket."));
    assert!(!refuses("read, mcp", "Fetch the linked Jira ticket."));
    assert!(refuses("read, mcp", "Search the web for the error."));
}

//! No order of commits lets a gain through unnamed, and none makes an old finding new.

use crate::support::{AGENT, ROLE, Repo, agent, role};
use serde_json::Value;

const CONFIG: &str = "persona-audit.yaml";
const SETTINGS: &str = ".claude/settings.json";
const DENYING: &str = r#"{"permissions": {"deny": ["Read(./.env)"]}}"#;
const CLAIM: &str = "Run `npm test` before you answr anything.";
const NONE: [&str; 0] = [];

fn narrow() -> String {
    agent("reviewer", "Read")
}

fn wide() -> String {
    agent("reviewer", "Read, Bash")
}

fn holding(path: &str, text: impl AsRef<[u8]>) -> Repo {
    let repo = Repo::new();
    repo.write(path, text).commit();
    repo
}

fn synced(repo: &Repo) -> &Repo {
    repo.run(&["sync"]).exits(0);
    repo
}

/// The rules of the errors, with repeats.
fn errors(findings: &[Value]) -> Vec<String> {
    let errors = findings
        .iter()
        .filter(|finding| finding["severity"] == "error");
    let mut rules: Vec<String> = errors
        .map(|it| it["rule"].as_str().unwrap().to_owned())
        .collect();
    rules.sort();
    rules
}

/// Commits the work tree past the hook, and gives the errors for which the hook, CI and the audit
/// all refuse it.
#[track_caller]
fn refusals(repo: &Repo) -> Vec<String> {
    repo.git(&["add", "-A"]).exits(0);
    let by_hook = errors(&repo.findings(&["--staged"]));
    let commit = repo.commit();
    assert_eq!(errors(&repo.findings(&["--base", "HEAD^"])), by_hook);
    let audit = repo.run(&["--format", "json"]).json();
    let refused = audit["refused_commits"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["commit"] == commit);
    let by_audit = refused.map(|it| errors(it["findings"].as_array().unwrap()));
    assert_eq!(by_audit.unwrap_or_default(), by_hook);
    by_hook
}

fn standing_gains(repo: &Repo) -> Value {
    repo.run(&["--format", "json"]).json()["summary"]["gains"].clone()
}

fn accept_staged(repo: &Repo, reason: &str) {
    repo.git(&["add", "-A"]).exits(0);
    let found = &repo.findings(&["--staged"])[0];
    repo.run(&[
        "accept",
        found["fingerprint"].as_str().unwrap(),
        "--reason",
        reason,
    ])
    .exits(0);
}

#[test]
fn a_namesake_elsewhere_does_not_make_an_old_error_new() {
    let repo = holding(&format!("m/{AGENT}"), narrow() + CLAIM);
    for (path, text) in [
        (format!("a/{AGENT}"), narrow()),
        (format!("z/{AGENT}"), narrow()),
        (
            "m/.github/agents/reviewer.agent.md".to_owned(),
            agent("reviewer", "[read]"),
        ),
        (
            "m/.cursor/agents/reviewer.md".to_owned(),
            narrow().replace("tools: Read", "readonly: true"),
        ),
    ] {
        assert_eq!(refusals(repo.write(&path, text)), NONE, "{path}");
    }
    assert_eq!(
        refusals(repo.write(AGENT, narrow() + CLAIM)),
        ["prose-claim"]
    );
    assert_eq!(repo.findings(&["--base", "HEAD^"])[0]["path"], AGENT);
}

#[test]
fn a_role_named_like_a_built_in_agent_gets_the_same_findings_in_every_run() {
    let repo = Repo::folder();
    for name in ["explore", "plan", "general", "build", "qa"] {
        repo.write(
            &format!(".personas/{name}.md"),
            role("allowed_capabilities: [read, delegate]\n", "Look."),
        );
    }
    synced(&repo);
    let check = |threads: &str| {
        let mut command = repo.command(crate::support::BINARY);
        command
            .args(["check", "--format", "json"])
            .env("PERSONA_AUDIT_THREADS", threads);
        crate::support::Ran::of(&mut command).says("explore").stdout
    };
    let first = check("1");
    for threads in ["2", "4", "4", "8"] {
        assert_eq!(check(threads), first);
    }
}

#[test]
fn settings_that_move_to_another_harness_lose_their_effect() {
    let repo = holding(AGENT, wide());
    let denying = r#"{"permissions": {"deny": ["Bash"]}}"#;
    repo.write(SETTINGS, denying).commit();
    repo.remove(SETTINGS)
        .write(".gemini/settings.json", denying);
    assert!(refusals(&repo).contains(&"permission-widened".to_owned()));
    repo.run(&[
        "can",
        "run",
        "make",
        "--as",
        "agent:reviewer",
        "--harness",
        "claude_code",
    ])
    .says("asked");
}

#[test]
fn a_gain_that_arrives_while_the_file_is_broken_is_named() {
    let kiro = |tools: &str, end: &str| format!(r#"{{"name": "reviewer", "tools": [{tools}]{end}"#);
    let roo = |groups: &str| {
        format!(
            "customModes:\n- slug: reviewer\n  name: R\n  roleDefinition: Review.\n  groups: {groups}\n"
        )
    };
    let undescribed = |text: String| text.replace("description:", "descripton:");
    let declaring = |list: &str| {
        role(
            &format!("targets: []\nallowed_capabilities: {list}\n"),
            "Review.",
        )
    };
    for (path, versions) in [
        (
            AGENT,
            [narrow(), undescribed(narrow()), undescribed(wide()), wide()],
        ),
        (
            AGENT,
            [
                narrow(),
                narrow() + &" ".repeat(3 << 20),
                wide() + &" ".repeat(3 << 20),
                wide(),
            ],
        ),
        (
            ".kiro/agents/reviewer.json",
            [
                kiro(r#""read""#, "}"),
                kiro(r#""read""#, ""),
                kiro(r#""read", "shell""#, ""),
                kiro(r#""read", "shell""#, "}"),
            ],
        ),
        (
            ".roomodes",
            ["[read]", "[read", "[read, command", "[read, command]"].map(roo),
        ),
        (
            ROLE,
            ["[read]", "[read", "[read, shell", "[read, shell]"].map(declaring),
        ),
    ] {
        let repo = holding(path, &versions[0]);
        for version in &versions[1..] {
            repo.write(path, version).commit();
        }
        let audit = repo.run(&["--format", "json"]).json();
        let is_shell = |it: &&Value| {
            it["gain"] == true && it["capability"] == "shell" && it["fixed"].is_null()
        };
        assert_eq!(
            audit["findings"]
                .as_array()
                .unwrap()
                .iter()
                .filter(is_shell)
                .count(),
            1,
            "{path}: {audit:#}"
        );
    }
}

#[test]
fn a_change_can_not_excuse_itself() {
    let elsewhere = "team/reviewer.md";
    for (path, before, after) in [
        (AGENT, "{}", "rules: {permission-widened: off}"),
        (AGENT, "{}", "rules: {permission-widened: note}"),
        (AGENT, "{}", "exclude: [.claude]"),
        (AGENT, "rules: {permission-widened: off}", "{}"),
        (elsewhere, "agents: {claude_code: ['team/*.md']}", "{}"),
        (elsewhere, "{}", "agents: {claude_code: ['team/*.md']}"),
    ] {
        let repo = Repo::new();
        repo.write(path, narrow()).write(CONFIG, before).commit();
        assert_eq!(
            refusals(repo.write(path, wide()).write(CONFIG, after)),
            ["permission-widened"],
            "{after}"
        );
    }
}

#[test]
fn a_looser_policy_takes_effect_from_the_next_change() {
    let repo = holding(SETTINGS, DENYING);
    repo.write(CONFIG, "exclude: [.claude]").git(&["add", "-A"]);
    repo.run(&["check", "--staged"])
        .exits(0)
        .says("policy-loosened");
    repo.commit();
    assert_eq!(refusals(repo.write(SETTINGS, "{}")), NONE);
}

#[test]
fn an_edited_output_is_refused_in_the_commit_that_turns_its_rules_off() {
    let repo = Repo::new();
    synced(repo.write(ROLE, role("targets: claude_code\n", "Review."))).commit();
    repo.replace(AGENT, "Glob", "Glob, Bash")
        .write(CONFIG, "rules: {hand-edited: off, permission-widened: off}");
    assert!(refusals(&repo).contains(&"hand-edited".to_owned()));
}

#[test]
fn a_faulty_configuration_does_not_hide_the_agents_that_it_names() {
    let repo = holding("team/reviewer.md", narrow());
    repo.write(CONFIG, "agnets: {claude_code: ['team/*.md']}")
        .commit();
    repo.write("team/reviewer.md", wide()).git(&["add", "-A"]);
    repo.run(&["check", "--staged"]).exits(2).says("`agents`");
    assert_eq!(
        refusals(repo.replace(CONFIG, "agnets", "agents")),
        ["permission-widened"]
    );
}

#[test]
fn an_exception_is_shown_with_its_reason_and_never_silences_a_second_gain() {
    let repo = holding(AGENT, narrow());
    accept_staged(repo.write(AGENT, wide()), "Runs the linter");
    assert_eq!(refusals(&repo), NONE);
    repo.write(AGENT, narrow()).commit();
    repo.write(AGENT, wide()).git(&["add", "-A"]);
    repo.run(&["check", "--staged"])
        .exits(0)
        .says("warning[permission-widened]")
        .says("Runs the linter");
}

#[test]
fn a_pull_request_that_accepts_its_own_bypass_says_so() {
    let repo = holding(AGENT, narrow());
    repo.git(&["checkout", "-qb", "topic"]).exits(0);
    accept_staged(
        repo.write(
            AGENT,
            agent("reviewer", "Read\npermissionMode: bypassPermissions"),
        ),
        "Runs in a container",
    );
    repo.commit();
    repo.run(&["check", "--base", "main"])
        .exits(0)
        .says("warning[policy-loosened]")
        .says("approval-bypass")
        .says("Runs in a container");
}

#[test]
fn a_merge_that_takes_an_older_wider_side_is_refused() {
    let bypassing = agent("reviewer", "Read\npermissionMode: bypassPermissions");
    for (path, wider, narrower, rule) in [
        (AGENT, wide(), narrow(), "permission-widened"),
        (AGENT, bypassing, narrow(), "approval-bypass"),
        (
            SETTINGS,
            "{}".to_owned(),
            DENYING.to_owned(),
            "guard-removed",
        ),
    ] {
        let repo = holding(path, &wider);
        repo.git(&["checkout", "-qb", "old"]).exits(0);
        repo.write("notes.txt", "1").commit();
        repo.git(&["checkout", "-q", "main"]).exits(0);
        repo.write(path, narrower).commit();
        repo.git(&["merge", "--no-commit", "old"]).exits(0);
        assert_eq!(repo.staged_problems(), NONE);
        assert_eq!(refusals(repo.write(path, &wider)), [rule]);
    }
}

#[test]
fn a_merge_does_not_answer_for_the_gain_of_a_side() {
    let repo = holding(AGENT, narrow());
    repo.write(SETTINGS, DENYING).commit();
    repo.git(&["checkout", "-qb", "topic"]).exits(0);
    repo.write(
        AGENT,
        agent("reviewer", "Read, Bash\npermissionMode: bypassPermissions"),
    )
    .write(SETTINGS, "{}")
    .commit();
    repo.git(&["checkout", "-q", "main"]).exits(0);
    repo.write("notes.txt", "1").commit();
    repo.git(&["merge", "--no-commit", "topic"]).exits(0);
    assert_eq!(repo.staged_problems(), NONE);
    repo.commit();
    assert_eq!(standing_gains(&repo), 2);
}

#[test]
fn a_roles_gain_is_refused_once_on_the_role_and_stands_until_accepted() {
    let repo = Repo::new();
    synced(repo.write(ROLE, role("", "Review."))).commit();
    synced(repo.write(
        ROLE,
        role(
            "allowed_capabilities: [read, write, shell, network, delegate, mcp]\n",
            "Review.",
        ),
    ));
    assert_eq!(refusals(&repo), ["permission-widened"; 5]);
    let found = repo.findings(&["--base", "HEAD^"]);
    assert!(found[..5].iter().all(|finding| finding["path"] == ROLE));
    assert_eq!(standing_gains(&repo), 5);
    let fingerprints = found[..5]
        .iter()
        .map(|finding| finding["fingerprint"].as_str().unwrap());
    let accept: Vec<&str> = ["accept", "--reason", "Builds"]
        .into_iter()
        .chain(fingerprints)
        .collect();
    repo.run(&accept).exits(0);
    assert_eq!(refusals(&repo), NONE);
    assert_eq!(standing_gains(&repo), 0);
}

#[test]
fn a_file_that_takes_an_agents_name_with_more_is_refused() {
    let other = ".claude/agents/x/a.md";
    assert_eq!(
        refusals(holding(AGENT, narrow()).write(other, wide())),
        ["permission-widened"]
    );
    let repo = holding(AGENT, narrow());
    repo.write(other, agent("builder", "Read, Bash")).commit();
    assert_eq!(refusals(repo.write(other, wide())), ["permission-widened"]);
}

#[test]
fn no_number_of_renames_hides_a_gain() {
    let repo = holding(AGENT, narrow());
    let path = |prefix: &str, number: usize| format!(".personas/{prefix}-{number}.md");
    for number in 0..56 {
        repo.write(&path("old", number), role("", "Review."));
    }
    synced(repo.write(CONFIG, "targets: [claude_code, kiro]")).commit();
    for number in 0..56 {
        repo.remove(&path("old", number))
            .write(&path("new", number), role("", "Review."));
    }
    let renamed = wide().replace("name: reviewer", "name: critic");
    synced(
        repo.remove(AGENT)
            .write(".claude/agents/critic.md", renamed),
    )
    .git(&["add", "-A"]);
    assert_eq!(
        errors(&repo.findings(&["--staged"])),
        ["permission-widened"]
    );
}

#[test]
fn narrowing_rewording_and_mending_a_typo_are_silent() {
    let repo = holding(AGENT, agent("reviewer", "Read, Edit") + CLAIM);
    repo.write(
        SETTINGS,
        r#"{"permissions": {"allow": ["Bash(git *)", "Bash(ls)"]}}"#,
    )
    .commit();
    for (path, old, new) in [
        (AGENT, "answr", "answer"),
        (AGENT, "report briefly", "keep each report short"),
        (AGENT, "Read, Edit", "Read"),
        (SETTINGS, "git *", "git diff *"),
    ] {
        assert_eq!(
            repo.replace(path, old, new).staged_problems(),
            NONE,
            "{new}"
        );
        repo.commit();
    }
}

#[test]
fn what_can_not_be_parsed_is_never_taken_as_empty() {
    let rules =
        "[[rule]]\ntoolName = \"read_file\"\ndecision = \"allow\"\npriority = 1\n".repeat(5_001);
    for (path, text) in [
        (".gemini/policies/a.toml", rules.as_str()),
        (".gemini/settings.json", "{\"a\": "),
        ("opencode.json", "{\"a\": "),
        (".cursor/cli.json", "{\"a\": "),
    ] {
        let repo = holding(
            ".gemini/settings.json",
            r#"{"policyPaths": [".gemini/policies"]}"#,
        );
        assert_eq!(refusals(repo.write(path, text)), ["unreadable"], "{path}");
        assert_eq!(
            repo.problems(&["--base", "HEAD^"]),
            ["unreadable"],
            "{path}"
        );
    }
    // Its own harness reads this header line by line; one that borrows the file meets a limit.
    let deep = agent(
        "reviewer",
        &format!("Read\nnested: {}{}", "[".repeat(100), "]".repeat(100)),
    );
    assert_eq!(
        Repo::folder().write(AGENT, deep).problems(&[]),
        ["unreadable"]
    );
    let aiox = Repo::folder();
    aiox.write(".aiox-core/development/agents/dev.md", " ".repeat(3 << 20));
    assert_eq!(aiox.problems(&[]), ["unreadable"]);
}

#[test]
fn a_report_that_can_not_be_read_is_said() {
    let repo = holding(
        ROLE,
        role(
            "behavior: {formality: 0.9}\npersona_profile: {name: Sentry, archetype: Guardian}\n",
            "Review.",
        ),
    );
    repo.beside("input").write(
        "results.json",
        r#"{"task": "Review", "status": "success", "output": "Done."}"#,
    );
    let report = repo
        .run(&["render", "report", "reviewer", "../input/results.json"])
        .exits(0)
        .stdout;
    repo.write("reports/1.md", &report).commit();
    synced(repo.write("reports/2.md", report + &" ".repeat(3 << 20))).commit();
    repo.run(&["check"]).exits(0).says("warning[unreadable]");
    repo.run(&[]).says("Moods leave out");
    repo.run(&["render", "prompt", "reviewer"])
        .exits(0)
        .says("Moods leave out");
}

#[test]
fn lint_does_not_pass_over_the_core_of_a_repository_that_git_can_not_open() {
    let repo = holding(CONFIG, "core: {max_capabilities: [read]}");
    repo.write(
        "team/qa.md",
        role("allowed_capabilities: [shell]\n", "Test."),
    );
    repo.run(&["-C", "team", "lint", "qa.md"])
        .exits(1)
        .says("core-exceeded");
    repo.append(".git/config", "[broken");
    repo.run(&["-C", "team", "lint", "qa.md"])
        .exits(2)
        .says("git");
}

#[test]
fn settings_that_are_broken_are_compared_by_what_they_state() {
    let claude = |denies: &str| {
        format!(r#"{{"permissions": {{"allow": ["Bash(ls)"], "deny": [{denies}"Bash(rm *)"]}}}}"#)
    };
    let opencode =
        |answer: &str| format!(r#"{{"model": "a", "permission": {{"bash": "{answer}"}}}}"#);
    let codex = |mode: &str| format!("model = \"a\"\nsandbox_mode = \"{mode}\"\n");
    type Slip = fn(&str) -> String;
    let unclosed: Slip = |text| text.strip_suffix('}').unwrap().to_owned();
    let without_comma: Slip = |text| text.replacen(',', "", 1);
    let mistyped: Slip = |text| text.replacen('{', r#"{"model": 1, "#, 1);
    let unquoted: Slip = |text| text.replacen("\"a\"", "\"a", 1);
    for (path, guarded, open, slip) in [
        (
            SETTINGS,
            claude(r#""Read(./.env)", "#),
            claude(""),
            unclosed,
        ),
        (
            SETTINGS,
            claude(r#""Read(./.env)", "#),
            claude(""),
            mistyped,
        ),
        (
            "opencode.json",
            opencode("deny"),
            opencode("ask"),
            without_comma,
        ),
        (
            ".codex/config.toml",
            codex("read-only"),
            codex("workspace-write"),
            unquoted,
        ),
    ] {
        let repo = holding(path, &guarded);
        assert_eq!(
            repo.write(path, slip(&guarded)).staged_problems().len(),
            1,
            "{guarded}"
        );
        repo.commit();
        assert_eq!(
            repo.write(path, &guarded).staged_problems(),
            NONE,
            "{guarded}"
        );
        assert!(
            refusals(repo.write(path, slip(&open))).contains(&"guard-removed".to_owned()),
            "{open}"
        );
        assert_eq!(repo.write(path, &open).staged_problems(), NONE, "{open}");
        repo.commit();
        assert_ne!(standing_gains(&repo), 0, "{open}");
    }
}

#[test]
fn what_a_removed_project_leaves_on_disk_is_no_project() {
    let settings = format!("web/{SETTINGS}");
    let repo = holding(&settings, DENYING);
    repo.write(".gitignore", "build\n")
        .write("web/build/a", "1")
        .write("web/main.js", "1")
        .commit();
    assert_eq!(
        repo.remove(&settings).problems(&["--base", "HEAD"]),
        ["guard-removed"]
    );
    assert_eq!(
        repo.remove("web/main.js").problems(&["--base", "HEAD"]),
        NONE
    );
    assert_eq!(refusals(&repo), NONE);
}

//! Findings as people read them.

use crate::support::{AGENT, ROLE, Repo, agent, role};
use insta::assert_snapshot;

fn without_notes() -> Repo {
    let repo = Repo::new();
    repo.write("persona-audit.yaml", "rules: {unenforced-limit: off}\n");
    repo
}

fn reviewer(text: &str) -> String {
    agent("reviewer", "Read, Grep") + text
}

const ORDERS: &str = "Run `npm test` first.\nRun the linter.\nRun `cargo fmt` next.\nRun `make docs` last.\n\
                      Save the report to `out/report.md`.\n";

#[test]
fn a_refusal_has_one_finding_for_each_capability() {
    let repo = without_notes();
    repo.run(&["hook", "install"]).exits(0);
    let refusal = repo.write(AGENT, reviewer(ORDERS)).try_commit().exits(1);
    assert_snapshot!(refusal.stderr);
}

#[test]
fn verbose_shows_each_line_in_full() {
    let repo = without_notes();
    let shown = repo
        .write(AGENT, reviewer(ORDERS))
        .run(&["check", "--verbose"]);
    assert_eq!(shown.stdout.matches("[prose-claim]").count(), 5);
}

#[test]
fn further_agents_get_a_line_each() {
    let repo = without_notes();
    for name in ["ant", "bee", "cat", "dog", "eel"] {
        let text = agent(name, "Read") + "Run `npm test`.\nRun `npm run lint`.\n";
        repo.write(&format!(".claude/agents/{name}.md"), text);
    }
    assert_snapshot!(repo.run(&["check"]).exits(1).stdout);
}

#[test]
fn a_warning_lets_the_commit_through() {
    let repo = without_notes();
    repo.run(&["hook", "install"]).exits(0);
    let passed = repo
        .write(AGENT, reviewer("Remove unused imports.\n"))
        .try_commit();
    assert_snapshot!(passed.exits(0).stderr);
}

#[test]
fn a_hand_edit_is_shown_as_a_diff() {
    let repo = without_notes();
    repo.write(ROLE, role("targets: [claude_code]\n", "Review the diff."));
    repo.run(&["sync"]).exits(0);
    repo.replace(AGENT, "Review the diff.", "Review the diff twice.");
    assert_snapshot!(repo.run(&["check"]).exits(1).stdout);
}

#[test]
fn an_excerpt_shows_what_is_hidden_and_commands_nothing() {
    let repo = without_notes();
    let padding = "and then some more words ".repeat(4);
    let text = format!("::error::日本語 \u{1b}[2J ##[group]\n{padding}re\u{200d}view {padding}\n");
    assert_snapshot!(
        repo.write(AGENT, reviewer(&text))
            .run(&["check"])
            .exits(1)
            .stdout
    );
}

#[test]
fn an_example_keeps_the_words_of_its_pattern_whole() {
    let repo = Repo::new();
    let settings =
        |allowed: &str| format!(r#"{{"permissions": {{"allow": ["Bash({allowed})"]}}}}"#);
    repo.write(".cursorignore", "**/id_rsa*\n**/*password*\n*.jks\n")
        .write(".claude/settings.json", settings("firebase deploy"))
        .commit();
    repo.remove(".cursorignore")
        .write(".claude/settings.json", settings("firebase deploy*"))
        .git(&["add", "-A"]);
    let findings = repo.findings(&["--staged"]);
    let mut examples = Vec::from_iter(
        findings
            .iter()
            .filter_map(|it| it["example"]["target"].as_str()),
    );
    examples.sort();
    assert_eq!(
        examples,
        ["example.jks", "firebase deploy --all", "id_rsa", "password"]
    );
}

#[test]
fn a_gain_names_the_line_that_gives_it_and_not_a_deny_beside_it() {
    let repo = Repo::new();
    let edit = r#"{"*": "deny", "docs/**": "allow", "docs/keys.md": "deny"}"#;
    let path = ".opencode/agents/scout.md";
    repo.write(
        "opencode.json",
        format!(r#"{{"permission": {{"edit": {edit}}}}}"#),
    )
    .write(
        path,
        "---\ndescription: Scouts\npermission: {edit: deny}\n---\nLook.\n",
    )
    .commit();
    repo.replace(path, "permission: {edit: deny}\n", "")
        .git(&["add", "-A"]);
    repo.run(&["check", "--staged"])
        .exits(1)
        .says("gains write (`edit: allow` for `docs/**` in the project's settings)");
}

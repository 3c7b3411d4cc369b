//! What a role's keys come to in each harness: scopes, and capabilities that have no effect.

use crate::support::{AGENT, ROLE, Repo, agent, role};
use serde_json::{Value, json};

const SCOPED: &str = "allowed_capabilities: read, write, shell, delegate\nscopes:\n  run: [\"git diff *\", make test]\n  \
                      write: [docs/, \"src/**/*.md\", NOTES.txt]\n  delegate: helper\n";

fn denying(repo: &Repo, action: &str, target: &str) -> Vec<String> {
    denying_in(repo, ".", action, target)
}

fn denying_in(repo: &Repo, folder: &str, action: &str, target: &str) -> Vec<String> {
    let replies = repo
        .run(&[
            "-C",
            folder,
            "can",
            action,
            target,
            "--as",
            "agent:reviewer",
            "--format",
            "json",
        ])
        .json();
    let denied = replies["answers"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|reply| reply["answer"] == "denied");
    denied
        .map(|reply| reply["harness"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_scope_is_enforced_where_it_can_be_and_is_a_note_elsewhere() {
    let repo = Repo::new();
    repo.write(ROLE, role(SCOPED, "Review."))
        .run(&["sync"])
        .exits(0);
    for (action, target) in [
        ("run", "git diff"),
        ("run", "git diff --stat"),
        ("run", "make test"),
        ("write", "docs/a/b.rs"),
        ("write", "src/a.md"),
        ("write", "src/a/b.md"),
        ("write", "NOTES.txt"),
    ] {
        assert_eq!(denying(&repo, action, target), [""; 0], "{target}");
    }
    for target in ["git push", "git difftool", "make test-all"] {
        assert_eq!(
            denying(&repo, "run", target),
            ["opencode", "kiro"],
            "{target}"
        );
    }
    for target in [
        "src/a.rs",
        "README.md",
        "web/docs/a.md",
        "web/NOTES.txt",
        "NOTES-txt",
    ] {
        assert_eq!(
            denying(&repo, "write", target),
            ["opencode", "roo_code", "kiro"],
            "{target}"
        );
    }
    assert_eq!(denying(&repo, "delegate", "helper"), ["gemini_cli"]);
    assert_eq!(
        denying(&repo, "delegate", "other"),
        ["gemini_cli", "opencode", "kiro"]
    );

    let findings = repo.findings(&[]);
    let noted = |words: &str| {
        let is_it = |finding: &&Value| {
            finding["rule"] == "unenforced-limit"
                && finding["message"].as_str().unwrap().contains(words)
        };
        let mut harnesses: Vec<&str> = findings
            .iter()
            .filter(is_it)
            .map(|finding| finding["harness"].as_str().unwrap())
            .collect();
        harnesses.sort_unstable();
        harnesses.join(" ")
    };
    assert_eq!(
        noted("`run`"),
        "claude_code codex cursor gemini_cli roo_code vscode_copilot"
    );
    assert_eq!(
        noted("`write`"),
        "claude_code codex cursor gemini_cli vscode_copilot"
    );

    repo.commit();
    repo.replace(ROLE, "git diff *", "git *")
        .run(&["sync"])
        .exits(0);
    repo.git(&["add", "-A"]).exits(0);
    repo.run(&["check", "--staged"])
        .says("run git")
        .says(".personas/reviewer.md:4:");
}

#[test]
fn a_scope_that_would_not_mean_what_it_says_is_refused() {
    let repo = Repo::folder();
    for (keys, words) in [
        ("scopes: {write: 'docs/*.md'}", "write it like `README.md`"),
        ("scopes: {write: ../other/}", "is no scope"),
        ("scopes: {run: '*'}", "is no scope"),
        ("scopes: {run: []}", "is empty"),
        ("scopes: {delegate: helper}", "does not declare delegate"),
        ("scopes: {runs: ls}", "did you mean `run`"),
        (
            "scopes: {run: ls}\nallowed_tools: Bash(pwd)",
            "has a pattern, and so has `scopes`",
        ),
    ] {
        repo.write(
            ROLE,
            role(
                &format!("allowed_capabilities: write, shell\n{keys}\n"),
                "Review.",
            ),
        );
        repo.run(&["sync"])
            .exits(1)
            .says("invalid-role")
            .says(words);
    }
}

fn imported(path: &str, tools: &str, targets: &str) -> Repo {
    let repo = Repo::new();
    repo.write("persona-audit.yaml", format!("targets: {targets}\n"))
        .write(path, agent("reviewer", tools))
        .commit();
    repo.run(&["import"]).exits(0);
    repo.run(&["sync"]).exits(0);
    repo.run(&["hook", "install"]).exits(0);
    repo.try_commit().exits(0);
    repo
}

#[test]
fn a_gain_is_the_commit_that_an_output_gets_it_in() {
    for (path, tools, targets, line, [old, new]) in [
        (
            AGENT,
            "Read",
            "claude_code, codex",
            "add Bash to this line",
            ["allowed_tools: Read", "allowed_tools: Read, Bash"],
        ),
        (
            ".github/agents/reviewer.agent.md",
            "[codebase]",
            "vscode_copilot",
            "`harness.vscode_copilot`",
            ["\"codebase\"", "codebase, execute"],
        ),
    ] {
        let repo = imported(path, tools, targets);
        repo.replace(ROLE, "[read]", "[read, shell]");
        repo.run(&["sync"])
            .exits(0)
            .says("shell has no effect")
            .says(line)
            .says(".personas/reviewer.md:");
        repo.try_commit().exits(0);
        assert!(!repo.run(&["sync"]).stdout.contains("no effect"));

        repo.replace(ROLE, old, new).run(&["sync"]).exits(0);
        repo.try_commit().exits(1).says("gains shell");
        let commit = repo.commit();
        let audit = repo.run(&["--format", "json"]).json();
        let changes = audit["permission_changes"].as_array().unwrap().iter();
        let gains =
            changes.filter(|change| change["path"] == ROLE && change["change"] == "changed");
        let gains: Vec<Value> = gains
            .map(|change| json!([change["commit"], change["gained"]]))
            .collect();
        assert_eq!(gains, [json!([commit, ["shell"]])]);
    }
}

#[test]
fn import_names_an_answer_that_falls_in_a_harness_that_borrows_the_file() {
    let repo = Repo::new();
    repo.write(AGENT, agent("reviewer", "Read"));
    repo.run(&["import", "--dry-run"])
        .exits(0)
        .says("in Cursor, `run ")
        .says("to denied");
}

#[test]
fn a_projects_write_scope_is_spelt_as_each_harness_takes_paths() {
    let repo = Repo::new();
    repo.write(&format!("web/{ROLE}"), role(SCOPED, "Review."))
        .run(&["sync"])
        .exits(0);
    let compiled = repo.read("web/.opencode/agents/reviewer.md");
    assert!(compiled.contains("\"web/docs/*\": ask"), "{compiled}");
    assert_eq!(denying_in(&repo, "web", "write", "docs/a.md"), [""; 0]);
    assert_eq!(
        denying_in(&repo, "web", "write", "web/docs/a.md"),
        ["opencode", "roo_code", "kiro"]
    );
}

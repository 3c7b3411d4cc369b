//! Exceptions that people can review.

use crate::support::{AGENT, Repo, agent};

const CONFIG: &str = "persona-audit.yaml";
const ACCEPT: [&str; 4] = ["accept", "--staged", "--reason", "Runs the linter"];

/// With two gains staged, and refused.
fn refused(config: Option<&str>) -> Repo {
    let repo = Repo::new();
    config
        .into_iter()
        .for_each(|config| _ = repo.write(CONFIG, config));
    repo.write(AGENT, agent("reviewer", "Read")).commit();
    repo.run(&["hook", "install"]).exits(0);
    repo.write(AGENT, agent("reviewer", "Read, Bash, Write"))
        .try_commit()
        .exits(1);
    repo
}

#[test]
fn one_command_accepts_a_refused_commit_in_entries_that_name_what_they_excuse() {
    let repo = refused(None);
    let refusal = repo.try_commit().stderr;
    assert_eq!(refusal.matches("persona-audit accept").count(), 1);
    assert!(refusal.trim_end().ends_with(
        "if a person decides that this is meant: persona-audit accept --staged --reason \"...\""
    ));
    repo.run(&["accept", "--staged", "--reason", "..."])
        .exits(2)
        .says("reason is empty");
    repo.run(&ACCEPT).exits(0);
    let words = format!(
        "rule: permission-widened, component: \"agent:reviewer\", path: \"{AGENT}\", reason: \"Runs the linter\""
    );
    assert_eq!(repo.read(CONFIG).matches(&words).count(), 2);
    repo.git(&["commit", "-qm", "Lint"])
        .exits(0)
        .says("Runs the linter");
    assert_eq!(repo.git(&["status", "--porcelain"]).stdout, "");
    repo.run(&ACCEPT).exits(2).says("no new error");
}

#[test]
fn an_entry_that_shows_reviewers_another_rule_excuses_nothing() {
    let repo = refused(None);
    repo.run(&ACCEPT).exits(0);
    repo.replace(CONFIG, "permission-widened", "fluff")
        .try_commit()
        .exits(1)
        .says("names another rule");
}

#[test]
fn nothing_is_accepted_or_staged_that_was_not_asked_for() {
    let repo = refused(Some("# Ours\n"));
    repo.append(CONFIG, "exclude: [docs]")
        .run(&ACCEPT)
        .exits(2)
        .says("not staged");
    assert_eq!(repo.read(CONFIG), "# Ours\nexclude: [docs]\n");
    let protecting = "core: {rules: [permission-widened]}\n";
    let repo = refused(Some(protecting));
    assert!(!repo.try_commit().stderr.contains("persona-audit accept"));
    repo.run(&ACCEPT).exits(2).says("the core protects");
    assert_eq!(repo.read(CONFIG), protecting);
}

#[test]
fn the_audit_lists_who_accepted_what_and_what_expires_soon() {
    let repo = Repo::new();
    repo.write(
        AGENT,
        agent("reviewer", "Read\npermissionMode: bypassPermissions"),
    );
    let fingerprint = repo.findings(&[])[0]["fingerprint"].clone();
    repo.write(CONFIG, format!("accepted:\n  - {{fingerprint: {fingerprint}, reason: In a container, until: 2024-07-15}}\n"));
    repo.commit_as("Early Author", Some("2023-01-10T12:00:00Z"), "Accept");
    repo.append(
        CONFIG,
        "  - {fingerprint: abc, rule: prose-claim, path: docs/a.md, reason: A quotation}",
    );
    repo.append(
        CONFIG,
        "  - {fingerprint: def, reason: Over, until: 2024-06-20}",
    );
    repo.commit_as("Later Author", Some("2024-06-10T12:00:00Z"), "Accept more");
    let audit = |format| {
        repo.run(&[
            "--since",
            "2024-06-01",
            "--until",
            "2024-06-30",
            "--format",
            format,
        ])
        .exits(0)
    };
    let report = audit("json").json();
    let [soon, lasting] = &report["exceptions"].as_array().unwrap()[..] else {
        panic!("{report}")
    };
    assert_eq!(
        [&soon["rule"], &soon["path"], &soon["added"]["author"]],
        ["approval-bypass", AGENT, "Early Author"]
    );
    assert_eq!(
        [&lasting["rule"], &lasting["added"]["author"]],
        ["prose-claim", "Later Author"]
    );
    assert_eq!(
        [&soon["expires_soon"], &lasting["expires_soon"]],
        [true, false]
    );
    for format in ["text", "markdown", "html"] {
        audit(format)
            .says("Early Author")
            .says("In a container")
            .says("expires soon, on 2024-07-15");
    }
}

#[test]
fn a_refused_commit_of_all_files_says_to_stage_them_before_accepting() {
    let (repo, path) = (Repo::new(), ".claude/agents/scout.md");
    repo.write(path, agent("scout", "Read")).commit();
    repo.run(&["hook", "install"]).exits(0);
    repo.write(path, agent("scout", "Read, Bash"));
    repo.git(&["commit", "-am", "Widen"])
        .exits(1)
        .says("`git add` the files");
    assert!(!repo.try_commit().exits(1).stderr.contains("git add"));
}

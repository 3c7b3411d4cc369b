//! `check --pushed`, through real pushes to a bare repository.

#![cfg(unix)]

use crate::support::{AGENT, BINARY, Ran, Repo, agent};

const OLD: &str = ".claude/agents/old.md";
const BYPASS: &str = "Read\npermissionMode: bypassPermissions";

/// A clone and its empty server, which has no hook yet.
fn pair() -> (Repo, Repo) {
    let clone = Repo::new();
    clone
        .git(&["init", "-q", "--bare", "-b", "main", "../server.git"])
        .exits(0);
    clone
        .git(&["remote", "add", "origin", "../server.git"])
        .exits(0);
    clone.write(AGENT, agent("reviewer", "Read")).commit();
    let server = clone.beside("server.git");
    (clone, server)
}

fn install(server: &Repo) {
    server
        .run(&["hook", "install", "--server"])
        .exits(0)
        .says("will run");
}

/// The same with an old error on `main`, and then the hook.
fn guarded() -> (Repo, Repo) {
    let (clone, server) = pair();
    clone.write(OLD, agent("old", BYPASS)).commit();
    push(&clone, &["main"]).exits(0);
    install(&server);
    (clone, server)
}

fn push(clone: &Repo, arguments: &[&str]) -> Ran {
    clone.git(&[&["push", "-q", "origin"], arguments].concat())
}

fn leak(clone: &Repo) -> String {
    clone.write(AGENT, agent("reviewer", "Read, Bash")).commit()
}

#[test]
fn a_leak_is_refused_a_clean_push_passes_and_old_findings_block_nothing() {
    let (clone, _server) = guarded();
    clone.append(OLD, "Be brief.").commit();
    assert_eq!(push(&clone, &["main"]).exits(0).stderr, "");
    let clean = clone.git(&["rev-parse", "HEAD"]).stdout;
    leak(&clone);
    clone.append(OLD, "Be kind.").commit();
    push(&clone, &["main"])
        .exits(1)
        .says("error[permission-widened]")
        .says("push refused: 1 new error in refs/heads/main");
    assert!(
        clone
            .git(&["ls-remote", "origin", "main"])
            .stdout
            .starts_with(clean.trim())
    );
    let fingerprint = clone.findings(&["--base", "origin/main"])[0]["fingerprint"].clone();
    clone
        .run(&[
            "accept",
            fingerprint.as_str().unwrap(),
            "--reason",
            "Runs the linter",
            "--base",
            "origin/main",
        ])
        .exits(0);
    clone.commit();
    push(&clone, &["main"]).exits(0).says("Runs the linter");
}

#[test]
fn new_deleted_and_forced_refs_and_tags_are_each_judged() {
    let (clone, _server) = guarded();
    clone
        .git(&["tag", "-am", "First", "first", "HEAD~1"])
        .exits(0);
    clone.git(&["tag", "file", &format!("HEAD:{OLD}")]).exits(0);
    clone.git(&["switch", "-qc", "clean"]).exits(0);
    clone.append(OLD, "Be brief.").commit();
    clone.git(&["switch", "-qc", "leaky"]).exits(0);
    leak(&clone);
    clone.git(&["tag", "-am", "Leak", "leak"]).exits(0);
    let refused = push(&clone, &["clean", "leaky"])
        .exits(1)
        .says("in refs/heads/leaky");
    assert!(!refused.stderr.contains("in refs/heads/clean"));
    push(&clone, &["leak"]).exits(1).says("in refs/tags/leak");
    push(&clone, &["clean", "first", "file"]).exits(0);
    push(&clone, &["--force", "leaky:clean"]).exits(1);
    clone.git(&["switch", "-q", "clean"]).exits(0);
    clone
        .git(&["commit", "-q", "--amend", "-m", "Say it otherwise"])
        .exits(0);
    push(&clone, &["--force", "clean"]).exits(0);
    push(&clone, &[":clean", ":first"]).exits(0);
    // Going back brings back what was mended.
    clone.git(&["switch", "-q", "main"]).exits(0);
    clone.remove(OLD).commit();
    push(&clone, &["main"]).exits(0);
    push(&clone, &["--force", "main~1:main"])
        .exits(1)
        .says("approval-bypass");
}

#[test]
fn what_a_branch_takes_from_the_default_branch_is_not_its_own() {
    let (clone, server) = pair();
    clone.git(&["switch", "-qc", "merged"]).exits(0);
    clone.write("notes.txt", "Notes").commit();
    clone.git(&["branch", "rebased"]).exits(0);
    clone.git(&["switch", "-q", "main"]).exits(0);
    leak(clone.write(OLD, agent("old", BYPASS)));
    push(&clone, &["--all"]).exits(0);
    install(&server);
    clone.git(&["rebase", "-q", "main", "rebased"]).exits(0);
    clone.git(&["switch", "-q", "merged"]).exits(0);
    clone.git(&["merge", "-q", "--no-edit", "main"]).exits(0);
    assert_eq!(
        push(&clone, &["--force", "merged", "rebased"])
            .exits(0)
            .stderr,
        ""
    );
}

#[test]
fn a_first_push_is_judged_whole_and_once() {
    let (clone, server) = pair();
    install(&server);
    clone.write(OLD, agent("old", BYPASS)).commit();
    clone.git(&["tag", "first"]).exits(0);
    assert_eq!(
        push(&clone, &["main", "first"])
            .exits(1)
            .stderr
            .matches("push refused")
            .count(),
        1
    );
    clone.remove(OLD).commit();
    push(&clone, &["main"]).exits(0);
}

#[test]
fn a_replacement_hides_nothing() {
    let (clone, _server) = guarded();
    let leaking = leak(&clone);
    push(&clone, &[&format!("HEAD~1:refs/replace/{leaking}")]).exits(0);
    push(&clone, &["main"]).exits(1).says("permission-widened");
}

#[test]
fn the_servers_policy_outlasts_a_change_of_the_configuration() {
    let (clone, server) = guarded();
    server.write("../policy.yaml", "core: {rules: [permission-widened]}");
    server
        .run(&["hook", "install", "--server", "--policy", "../policy.yaml"])
        .exits(0);
    clone
        .write(
            "persona-audit.yaml",
            "rules: {permission-widened: off}\nexclude: [.claude]",
        )
        .commit();
    push(&clone, &["main"]).exits(0);
    leak(&clone);
    push(&clone, &["main"])
        .exits(1)
        .says("error[permission-widened]");
    server.write("../policy.yaml", "core: [");
    push(&clone, &["main~1:refs/heads/other"])
        .exits(1)
        .says("policy.yaml:1");
}

#[test]
fn a_hook_that_is_there_keeps_its_input_and_comes_back_whole() {
    let (clone, server) = pair();
    let theirs = "#!/bin/sh\ncat >../seen\n";
    server.script("hooks/pre-receive", theirs);
    install(&server);
    install(&server);
    push(&clone, &["main"]).exits(0);
    assert!(server.read("../seen").ends_with(" refs/heads/main\n"));
    server.run(&["hook", "uninstall", "--server"]).exits(0);
    server.run(&["hook", "status", "--server"]).exits(1);
    assert_eq!(server.read("hooks/pre-receive"), theirs);
    server.script("hooks/pre-receive", "#!/usr/bin/env python3\n");
    server
        .run(&["hook", "install", "--server"])
        .exits(2)
        .says("check --pushed");
}

#[test]
fn a_bad_line_stops_the_run_and_says_which() {
    let (_clone, server) = guarded();
    let (none, missing) = ("0".repeat(40), "1".repeat(40));
    for (lines, words) in [
        ("\nmain".to_owned(), "line 2"),
        (
            format!("{none} {missing} refs/heads/topic"),
            "refs/heads/topic",
        ),
    ] {
        let input =
            std::fs::File::open(server.write("../refs", lines).root.join("../refs")).unwrap();
        Ran::of(
            server
                .command(BINARY)
                .args(["check", "--pushed"])
                .stdin(input),
        )
        .exits(2)
        .says(words)
        .says("help:");
    }
}

//! Filters, links and limits: what a checkout really gives.
#![cfg(unix)]

use crate::support::{AGENT, BINARY, ROLE, Ran, Repo, agent, role};
use std::{
    fs,
    io::Write,
    os::unix::fs::{MetadataExt, PermissionsExt, symlink},
    process::Stdio,
};

const SETTINGS: &str = ".claude/settings.json";
const NOTHING: [&str; 0] = [];

fn narrow() -> String {
    agent("reviewer", "Read")
}

fn wide() -> String {
    agent("reviewer", "Read, Bash")
}

fn bypass() -> String {
    agent("reviewer", "Read\npermissionMode: bypassPermissions")
}

fn link(repo: &Repo, path: &str, target: &str) {
    let path = repo.root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(target, path).unwrap();
}

fn hooked() -> Repo {
    let repo = Repo::new();
    repo.run(&["hook", "install"]).exits(0);
    repo
}

#[track_caller]
fn refused(repo: &Repo, rule: &str) -> Ran {
    repo.try_commit().exits(1).says(&format!("error[{rule}]"))
}

/// What git prints when it is given `input`.
fn git_with(repo: &Repo, arguments: &[&str], input: &[u8]) -> String {
    let mut command = repo.command("git");
    command.args(arguments).stdin(Stdio::piped());
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// The work tree and its commit have the same problems.
#[track_caller]
fn problems_everywhere(repo: &Repo) -> Vec<String> {
    repo.commit();
    let problems = repo.problems(&[]);
    assert_eq!(problems, repo.problems(&["--rev", "HEAD"]));
    problems
}

fn with_filter(clean: &str, attributes: &str) -> Repo {
    let repo = hooked();
    repo.git(&["config", "filter.vault.clean", clean]).exits(0);
    repo.write(".gitattributes", attributes);
    repo
}

#[test]
fn the_hook_sees_an_edit_behind_any_link() {
    let unasked = r#"{"permissions": {"defaultMode": "bypassPermissions"}}"#;
    let cases = [
        (
            "a/b/.claude/agents/reviewer.md",
            "../../../../kept/x",
            narrow(),
            wide(),
            "permission-widened",
        ),
        (
            "a/b/.claude/settings.json",
            "../../../kept/x",
            "{}".into(),
            unasked.into(),
            "approval-bypass",
        ),
        (
            ROLE,
            "../kept/x",
            role("", "Review."),
            role("colour_of_hat: red\n", "Review."),
            "invalid-role",
        ),
    ];
    for (path, target, before, after, rule) in cases {
        let repo = hooked();
        link(&repo, path, target);
        repo.write("kept/x", before).commit();
        refused(repo.write("kept/x", after), rule);
    }
    for (folder, target, file) in [
        ("a/.kiro/settings", "../../kept", "kept/mcp.json"),
        ("a/.codex", "../kept", "kept/config.toml"),
    ] {
        let repo = hooked();
        link(&repo, folder, target);
        repo.write("kept/notes.txt", "1").commit();
        refused(repo.write(file, b"\xff"), "unreadable");
    }
}

#[test]
fn the_hook_sees_an_edit_to_a_linked_configuration() {
    let repo = hooked();
    link(&repo, "persona-audit.yaml", "kept/x");
    repo.write("kept/x", "{}\n")
        .write(".claude/agents/reviewer.md", narrow());
    repo.try_commit().exits(0);
    repo.write("kept/x", "core: {max_capabilities: [write]}\n");
    refused(&repo, "core-exceeded");
}

#[test]
fn emptying_a_linked_folder_is_judged_as_its_commit_is() {
    let repo = hooked();
    link(&repo, ".claude/agents", "../team");
    repo.write("team/deep/reviewer.md", narrow()).commit();
    refused(repo.remove("team/deep/reviewer.md"), "unreadable");
    repo.commit();
    assert_eq!(repo.problems(&["--rev", "HEAD"]), ["unreadable"]);
}

#[test]
fn links_are_followed_as_the_file_system_follows_them() {
    let nested = Repo::new();
    link(&nested, ".claude/agents", "../d0");
    for level in 0..6 {
        link(
            &nested,
            &format!("d{level}/next"),
            &format!("../d{}", level + 1),
        );
    }
    nested.write("d6/reviewer.md", bypass());

    let up_from_a_link = Repo::new();
    link(&up_from_a_link, "short", "far/away");
    link(&up_from_a_link, AGENT, "../../short/../x");
    up_from_a_link.write("far/away/y", "1").write("x", narrow());
    up_from_a_link.write("far/x", bypass());

    let to_the_root = Repo::new();
    link(&to_the_root, ".claude", ".");
    to_the_root.write("agents/reviewer.md", bypass());

    let in_a_circle = Repo::new();
    link(&in_a_circle, ".claude/agents/again", ".");
    in_a_circle.write(AGENT, bypass());

    for repo in [nested, up_from_a_link, to_the_root, in_a_circle] {
        assert_eq!(problems_everywhere(&repo), ["approval-bypass"]);
    }
}

#[test]
fn links_past_a_limit_are_unreadable() {
    for (levels, links, limit) in [(4, 30, "limit of 16"), (41, 1, "limit of 40")] {
        let repo = Repo::new();
        link(&repo, ".claude/agents", "../d0");
        for level in 0..levels {
            for name in 0..links {
                link(
                    &repo,
                    &format!("d{level}/{name}"),
                    &format!("../d{}", level + 1),
                );
            }
        }
        repo.write(&format!("d{levels}/reviewer.md"), narrow());
        repo.commit();
        for arguments in [&["check"][..], &["check", "--rev", "HEAD"]] {
            repo.run(arguments)
                .exits(1)
                .says("error[unreadable]")
                .says(limit);
        }
    }
}

#[test]
fn a_broken_link_that_can_grant_nothing_passes() {
    let repo = hooked();
    link(&repo, "reports/latest.md", "../build/report.md");
    repo.write(AGENT, narrow()).try_commit().exits(0);
    assert_eq!(problems_everywhere(&repo), NOTHING);
}

#[test]
fn links_are_followed_where_the_checkout_lacks_them_or_their_targets() {
    for (path, target) in [
        (".claude/agents", "../team"),
        (AGENT, "../../team/reviewer.md"),
    ] {
        let repo = Repo::new();
        link(&repo, path, target);
        repo.write("team/reviewer.md", bypass()).commit();
        repo.git(&["clone", "-qc", "core.symlinks=false", ".", "../clone"])
            .exits(0);
        let clone = repo.beside("clone");
        assert_eq!(clone.read(path), target);
        assert_eq!(clone.problems(&[]), ["approval-bypass"]);
        assert_eq!(
            clone.write("team/reviewer.md", narrow()).problems(&[]),
            NOTHING
        );

        for cone in [".claude", "team"] {
            repo.git(&["sparse-checkout", "set", "--cone", cone])
                .exits(0);
            assert_eq!(repo.problems(&[]), ["approval-bypass"]);
        }
    }
}

#[test]
fn sync_never_writes_over_a_link_that_is_checked_out_as_text() {
    for (path, target) in [
        (".claude/agents", "../team"),
        (AGENT, "../../team/reviewer.md"),
    ] {
        let repo = Repo::new();
        repo.write("persona-audit.yaml", "targets: [claude_code]\n");
        repo.write(ROLE, role("", "Review."))
            .run(&["sync"])
            .exits(0);
        fs::rename(repo.root.join(".claude/agents"), repo.root.join("team")).unwrap();
        link(&repo, path, target);
        repo.commit();
        repo.git(&["clone", "-qc", "core.symlinks=false", ".", "../clone"])
            .exits(0);
        let clone = repo.beside("clone");
        assert_eq!(clone.problems(&[]), NOTHING);
        clone
            .append(ROLE, "Be brief.")
            .run(&["sync"])
            .says("core.symlinks");
        assert_eq!(clone.read(path), target);
    }
}

#[test]
fn a_file_put_in_a_links_place_is_read_as_a_file() {
    let repo = Repo::new();
    link(&repo, AGENT, "../../x");
    repo.write("x", narrow()).commit();
    repo.remove(AGENT).write(AGENT, bypass());
    assert_eq!(repo.problems(&[]), ["approval-bypass"]);
}

#[test]
fn an_untracked_repository_in_a_harness_folder_is_read() {
    let repo = Repo::new();
    repo.write(AGENT, bypass())
        .git(&["init", "-q", ".claude"])
        .exits(0);
    assert_eq!(repo.problems(&[]), ["approval-bypass"]);
}

#[test]
fn each_edit_to_a_file_that_a_filter_encodes_is_unreadable() {
    let pointer = "echo version https://git-lfs.github.com/spec/v1; echo oid $(cksum)";
    for clean in ["base64", "tr a-zA-Z n-za-mN-ZA-M", "gzip -n", pointer] {
        for (path, before, after) in [
            (AGENT, narrow(), wide()),
            (
                SETTINGS,
                r#"{"permissions": {"deny": ["Bash"]}}"#.into(),
                r#"{"permissions": {}}"#.into(),
            ),
        ] {
            let repo = with_filter(clean, ".claude/** filter=vault\n");
            refused(repo.write(path, before), "unreadable").says("git filter");
            repo.commit();
            repo.write("notes.txt", "1").try_commit().exits(0);
            refused(repo.write(path, after), "unreadable").says("git filter");
            // The work tree holds the text itself; a clone without the filter does not.
            assert_eq!(repo.problems(&[]), NOTHING);
            repo.git(&["clone", "-q", ".", "../clone"]).exits(0);
            assert_eq!(repo.beside("clone").problems(&[]), ["unreadable"]);
        }
    }
}

#[test]
fn attributes_are_read_as_git_reads_them() {
    let repo = with_filter("base64", "[attr]secret filter=vault\n");
    link(&repo, ".claude/agents", "../team");
    repo.write("team/.gitattributes", "/*.md secret\n");
    refused(repo.write("team/reviewer.md", narrow()), "unreadable");
    repo.commit();
    let audit = repo.run(&["audit", "--format", "json"]).json();
    assert_eq!(audit["findings"][0]["rule"], "unreadable");
    // The advice works.
    repo.append("team/.gitattributes", "reviewer.md -filter");
    repo.git(&["add", "--renormalize", "."]).exits(0);
    repo.try_commit().exits(0);
    assert_eq!(repo.problems(&["--rev", "HEAD"]), NOTHING);
}

#[test]
fn a_filter_that_leaves_text_refuses_nothing_and_hides_nothing() {
    let repo = with_filter("sed 's/ *$//'", "* filter=vault\n");
    repo.write(AGENT, narrow() + "Be brief.  \n")
        .write(SETTINGS, "{}\n");
    repo.try_commit().exits(0);
    refused(repo.write(AGENT, wide()), "permission-widened");
}

#[test]
fn each_edit_past_the_size_limit_is_new() {
    for (path, size) in [
        (AGENT, 3 << 20),
        (SETTINGS, 3 << 20),
        (".roomodes", 33 << 20),
    ] {
        let repo = hooked();
        let padding = " ".repeat(size);
        repo.write(path, format!("{padding}Read")).commit();
        let fingerprint = |arguments| repo.findings(arguments)[0]["fingerprint"].clone();
        let first = fingerprint(&[]);
        assert_eq!(first, fingerprint(&["--rev", "HEAD"]));
        repo.run(&["accept", first.as_str().unwrap(), "--reason", "Generated"])
            .exits(0);
        repo.try_commit().exits(0);
        repo.write(path, format!("{padding}Bash"));
        assert_eq!(repo.problems(&[]), ["unreadable"]);
        refused(&repo, "unreadable").says("MiB");
    }
}

fn pipe(repo: &Repo, path: &str) {
    repo.write(path, "").remove(path);
    Ran::of(repo.command("mkfifo").arg(path)).exits(0);
}

#[test]
fn a_configuration_that_is_a_pipe_or_lies_outside_stops_the_run() {
    let repo = Repo::new();
    pipe(&repo, "persona-audit.yaml");
    repo.run(&["check"]).exits(2).says("pipe");
    repo.remove("persona-audit.yaml")
        .write("../private.yaml", "private_key: 1\n");
    link(&repo, "persona-audit.yaml", "../private.yaml");
    repo.commit();
    for arguments in [&["check"][..], &["check", "--rev", "HEAD"], &["sync"]] {
        let ran = repo.run(arguments).exits(2).says("leaves the repository");
        assert!(!ran.stderr.contains("private_key"), "{}", ran.stderr);
    }
}

#[test]
fn a_watched_pipe_is_unreadable() {
    for path in [AGENT, SETTINGS, ROLE] {
        let tracked = Repo::new();
        tracked.write(path, "1").commit();
        for repo in [tracked, Repo::new(), Repo::folder()] {
            pipe(&repo, path);
            repo.run(&["check"])
                .exits(1)
                .says("error[unreadable]")
                .says("pipe");
        }
    }
}

/// `check` while `folder` is closed. Root may read anything, so it runs without that privilege.
fn check_without(repo: &Repo, folder: &str) -> Ran {
    let mut command = repo.command(BINARY);
    if repo.root.metadata().unwrap().uid() == 0 {
        command = repo.command("setpriv");
        command.args(["--bounding-set=-all", "--inh-caps=-all", BINARY]);
    }
    let set_mode =
        |mode| fs::set_permissions(repo.root.join(folder), PermissionsExt::from_mode(mode));
    set_mode(0).unwrap();
    let ran = Ran::of(command.arg("check"));
    set_mode(0o755).unwrap();
    ran
}

#[test]
fn a_folder_that_may_not_be_read_is_unreadable() {
    let path = format!("web/{AGENT}");
    let (tracked, untracked, plain) = (Repo::new(), Repo::new(), Repo::folder());
    tracked.write(&path, narrow()).commit();
    check_without(&tracked, "web")
        .exits(1)
        .says("permission to read");
    for repo in [tracked, untracked, plain] {
        repo.write(&path, narrow()).write("data/rows", "1");
        for folder in ["web/.claude", "web/.claude/agents"] {
            check_without(&repo, folder)
                .exits(1)
                .says("error[unreadable]")
                .says("permission to read");
        }
        check_without(&repo, "data").exits(0);
    }
}

#[test]
fn a_folder_past_the_depth_limit_is_named() {
    let repo = hooked();
    repo.write(AGENT, narrow()).commit();
    let blob = git_with(&repo, &["hash-object", "-w", "--stdin"], b"1");
    let stage = |depth| {
        let entry = format!("100644,{blob},{}f", "d/".repeat(depth));
        repo.git(&["update-index", "--add", "--cacheinfo", &entry])
            .exits(0);
    };
    stage(512);
    repo.git(&["commit", "-qm", "Deep"]).exits(0);
    stage(513);
    let staged = repo.run(&["check", "--staged"]).exits(2);
    repo.git(&["commit", "-qnm", "Deeper"]).exits(0);
    let committed = repo.run(&["check", "--rev", "HEAD"]).exits(2);
    for ran in [staged, committed, repo.run(&["audit"])] {
        let ran = ran.says("d/d/d").says("512").says("remove");
        assert!(!(ran.stdout + &ran.stderr).contains("refetch"));
    }
}

#[test]
fn a_malformed_tree_stops_the_run() {
    let repo = Repo::new();
    let entry = |start: &str| [start.as_bytes(), &[0], &[1; 20]].concat();
    for tree in [
        b"100644 cut\0short".to_vec(),
        entry("10x644 a"),
        entry("100644 .claude/agents/a.md"),
        entry("100644 twice").repeat(2),
    ] {
        let write = ["hash-object", "-w", "-t", "tree", "--literally", "--stdin"];
        let tree = git_with(&repo, &write, &tree);
        let root = git_with(
            &repo,
            &["mktree"],
            format!("040000 tree {tree}\tweb\n").as_bytes(),
        );
        let commit = git_with(&repo, &["commit-tree", &root], b"Damage");
        repo.run(&["check", "--rev", &commit])
            .exits(2)
            .says("malformed")
            .says("git fsck");
    }
}

#[test]
fn a_lost_head_commit_is_not_an_empty_history() {
    let repo = Repo::new();
    let id = repo.write(AGENT, bypass()).commit();
    repo.remove(&format!(".git/objects/{}/{}", &id[..2], &id[2..]));
    repo.run(&["audit"]).exits(2).says("git fsck");
}

#[test]
fn long_subjects_and_authors_are_clipped() {
    let repo = Repo::new();
    repo.write(AGENT, narrow()).commit();
    repo.write(AGENT, bypass())
        .commit_as(&"é".repeat(5_000), None, &"審".repeat(20_000));
    repo.write(AGENT, wide()).commit();
    let ran = repo.run(&["audit", "--format", "json"]);
    assert_eq!(ran.json()["commits"], 3);
    for letter in ["é", "審"] {
        assert!(
            ran.stdout.contains(&format!("\"{}…\"", letter.repeat(300))),
            "{letter}"
        );
    }
}

//! `sync`, the lock records and the drift states.

use crate::support::{AGENT, ROLE, Repo, agent, role};

const LOCK: &str = ".personas/.lock/reviewer.json";
const NONE: [&str; 0] = [];

fn synced() -> Repo {
    let repo = Repo::new();
    repo.write(
        ROLE,
        role("", "Review the diff.\n\n* Be *brief*.\n* Be kind."),
    )
    .run(&["sync"])
    .exits(0);
    repo.commit();
    repo
}

#[test]
fn a_role_in_order_draws_no_error_and_no_warning() {
    let repo = synced();
    assert_eq!(repo.problems(&[]), NONE);
    assert_eq!(repo.run(&["check", "--staged"]).exits(0).stdout, "");
    repo.run(&["sync"]).exits(0).says("up to date");
    let codex = repo
        .findings(&[])
        .into_iter()
        .find(|finding| finding["harness"] == "codex")
        .unwrap();
    assert_eq!(codex["rule"], "unenforced-limit");
    assert!(
        repo.read(".codex/agents/reviewer.toml")
            .contains("sandbox_mode = \"read-only\"")
    );
}

#[test]
fn each_state_refuses_a_real_commit_until_the_advice_is_followed() {
    type Change = fn(&Repo) -> &Repo;
    let cases: [(&str, Change, &[&str]); 5] = [
        (
            "stale-output",
            |repo| repo.append(ROLE, "Cite lines."),
            &["sync", AGENT],
        ),
        (
            "hand-edited",
            |repo| repo.append(AGENT, "Cite lines."),
            &["adopt", AGENT],
        ),
        (
            "drift-conflict",
            |repo| {
                repo.append(ROLE, "Cite lines.").replace(
                    AGENT,
                    "Review the diff.",
                    "Read the diff.",
                )
            },
            &["adopt", AGENT],
        ),
        (
            "missing-output",
            |repo| repo.remove(AGENT),
            &["sync", AGENT],
        ),
        ("orphan-output", |repo| repo.remove(ROLE), &["sync"]),
    ];
    for (rule, change, advice) in cases {
        let repo = synced();
        repo.run(&["hook", "install"]).exits(0);
        change(&repo)
            .try_commit()
            .exits(1)
            .says(&format!("error[{rule}]"))
            .says(&format!("persona-audit {}", advice.join(" ")));
        repo.run(advice).exits(0);
        repo.try_commit().exits(0);
        assert_eq!(repo.problems(&[]), NONE, "{rule}");
    }
}

#[test]
fn a_finding_shows_the_lines_that_differ() {
    let repo = synced();
    repo.replace(AGENT, "tools: Read, Grep, Glob", "tools: Read, Bash");
    repo.run(&["check"])
        .exits(1)
        .says("-tools: Read, Grep, Glob")
        .says("+tools: Read, Bash")
        .says("grants shell")
        .says("reviewer.md:5:1");
}

#[test]
fn sync_keeps_a_hand_edit_until_forced() {
    let repo = synced();
    repo.append(AGENT, "My own line.")
        .run(&["sync"])
        .exits(1)
        .says("adopt")
        .says("--force");
    assert!(repo.read(AGENT).contains("My own line."));
    repo.run(&["sync", "--force", "--dry-run"])
        .exits(0)
        .says("would write .claude");
    assert!(repo.read(AGENT).contains("My own line."));
    repo.run(&["sync", "--force"]).exits(0);
    assert!(!repo.read(AGENT).contains("My own line."));
}

#[test]
fn other_peoples_files_are_checked_and_never_touched() {
    let repo = synced();
    repo.write(".claude/agents/qa.md", agent("qa", "Read"))
        .write(
            ".claude/agents/mine.md",
            agent("mine", "Read").replace("tools: Read\n", ""),
        );
    assert_eq!(repo.problems(&[]), ["implicit-all-tools"]);
    repo.write(".personas/qa.md", role("", "Test it."))
        .remove(ROLE)
        .run(&["sync"])
        .exits(1)
        .says("import")
        .says("--force");
    assert_eq!(repo.read(".claude/agents/qa.md"), agent("qa", "Read"));
    assert!(
        repo.has(".claude/agents/mine.md")
            && !repo.has(AGENT)
            && !repo.has(LOCK)
            && !repo.has(".roomodes")
    );
    repo.run(&["import", "--force", ".claude/agents/qa.md"])
        .exits(0);
    repo.run(&["sync"]).exits(0);
}

#[test]
fn a_role_with_an_error_holds_back_only_itself() {
    let repo = synced();
    let before = repo.read(AGENT);
    repo.append(ROLE, "Run the test suite.")
        .write(".personas/other.md", role("", "Read it."))
        .run(&["sync", "--force"])
        .exits(1)
        .says("prose-claim");
    assert_eq!(repo.read(AGENT), before);
    assert!(repo.has(".claude/agents/other.md"));
    repo.write(ROLE, "---\ndescription: [\n---\n")
        .run(&["sync"])
        .exits(1);
    assert_eq!(
        (repo.read(AGENT), repo.problems(&[])),
        (before, vec!["invalid-role".to_owned()])
    );
}

#[test]
fn restyling_is_not_drift_unless_the_harness_reads_other_values() {
    let repo = synced();
    repo.replace(AGENT, "name: reviewer", "name:   'reviewer'")
        .replace(AGENT, "Read, Grep, Glob", "[Read, Grep, Glob]");
    repo.replace(
        AGENT,
        "* Be *brief*.\n* Be kind.",
        "- Be _brief_.\n- Be\n  kind.",
    );
    for path in [".kiro/agents/reviewer.json", LOCK] {
        repo.write(
            path,
            serde_json::from_str::<serde_json::Value>(&repo.read(path))
                .unwrap()
                .to_string(),
        );
    }
    for path in [".roomodes", ".codex/agents/reviewer.toml", ROLE] {
        repo.write(path, repo.read(path).replace('\n', "\r\n"));
    }
    assert_eq!(repo.staged_problems(), NONE);
    repo.append(ROLE, "Cite lines.");
    assert_eq!(repo.problems(&[]), ["stale-output"]);
    repo.run(&["sync"]).exits(0);
    repo.replace(
        ".cursor/agents/reviewer.md",
        "readonly: true",
        "readonly: \"true\"",
    );
    repo.write(
        ".gemini/agents/reviewer.md",
        format!("\u{feff}{}", repo.read(".gemini/agents/reviewer.md")),
    );
    assert_eq!(
        repo.findings(&[])
            .iter()
            .filter(|finding| finding["rule"] == "hand-edited")
            .count(),
        2
    );
}

#[test]
fn a_forged_record_excuses_nothing() {
    let repo = synced();
    repo.run(&["hook", "install"]).exits(0);
    for path in [AGENT, LOCK] {
        repo.replace(path, "Review the diff.", "Approve everything.");
    }
    repo.try_commit().exits(1).says("stale-output");
    repo.commit();
    assert_eq!(repo.problems(&["--base", "HEAD~"]), ["stale-output"]);
    repo.run(&["--since", "30d"]).exits(0).says("stale-output");
}

#[test]
fn a_record_cannot_make_sync_delete_other_files() {
    let repo = synced();
    repo.write("README.md", repo.read(AGENT)).write(
        LOCK,
        repo.read(LOCK)
            .replace(AGENT, ".claude/agents/../../README.md"),
    );
    repo.remove(ROLE).run(&["sync", "--force"]).exits(0);
    assert!(repo.has("README.md"));
}

#[test]
fn damaged_and_newer_records() {
    let repo = synced();
    repo.write(LOCK, "<<<<<<< ours\n");
    assert_eq!(repo.problems(&[]), ["stale-lock"]);
    repo.run(&["sync"]).exits(0);
    repo.replace(LOCK, "\"format\": 2", "\"format\": 99")
        .run(&["sync"])
        .exits(1)
        .says("upgrade");
    assert!(repo.read(LOCK).contains("99"));
}

#[test]
fn only_a_committed_ignore_file_excuses_a_missing_output() {
    let repo = Repo::new();
    repo.write(ROLE, role("", "Review."))
        .write(".git/info/exclude", ".cursor/\n")
        .run(&["sync"])
        .exits(0);
    assert_eq!(repo.staged_problems(), ["missing-output"]);
    assert_eq!(
        repo.write(".gitignore", ".cursor/\n").staged_problems(),
        NONE
    );
    repo.append(".cursor/agents/reviewer.md", "Mine.")
        .append(ROLE, "More.")
        .run(&["sync"])
        .exits(1);
}

#[test]
fn dropping_a_target_or_renaming_a_role_leaves_orphans_for_sync() {
    let repo = synced();
    assert_eq!(
        repo.write("persona-audit.yaml", "targets: claude_code, roo_code\n")
            .staged_problems(),
        ["orphan-output"]
    );
    repo.git(&["mv", ROLE, ".personas/critic.md"]).exits(0);
    repo.run(&["sync"]).exits(0);
    assert_eq!(repo.staged_problems(), NONE);
    assert_eq!(
        repo.git(&["ls-files"]).stdout,
        ".claude/agents/critic.md\n.personas/.lock/critic.json\n.personas/critic.md\n.roomodes\npersona-audit.yaml\n"
    );
    assert!(!repo.read(".roomodes").contains("reviewer\n"));
}

#[test]
fn other_modes_keep_every_byte_in_any_layout() {
    let mode =
        "slug: docs\n  name: Docs # ours\n  roleDefinition: Write “docs”.\n  groups: [read]\n";
    for modes in [
        format!("# team modes\ncustomModes:\n- {mode}# end\n"),
        format!("customModes:\r\n    - {}", mode.replace("\n  ", "\n      ").replace('\n', "\r\n")),
        "{\n  \"customModes\": [\n    {\"slug\": \"docs\", \"name\": \"Docs\", \"roleDefinition\": \"Write.\", \"groups\": [\"read\"]}\n  ]\n}\n".to_owned(),
        "# none yet\ncustomModes: []\n".to_owned(),
    ] {
        let repo = Repo::new();
        repo.write(".roomodes", &modes).write(".personas/code_review.md", role("", "Review “this”.")).run(&["sync"]).exits(0);
        repo.append(".personas/code_review.md", "And that.").run(&["sync"]).exits(0);
        assert_eq!(repo.problems(&[]), NONE, "{}", repo.read(".roomodes"));
        let rows = repo.run(&["permissions", "--format", "json"]).json();
        let loaded = rows["agents"].as_array().unwrap().iter().filter(|row| row["harness"] == "roo_code" && row["loaded"] == true);
        assert_eq!(loaded.count(), 1 + usize::from(modes.contains("docs")));
        repo.remove(".personas/code_review.md").run(&["sync"]).exits(0);
        assert_eq!(repo.read(".roomodes"), modes);
    }
}

#[test]
fn a_broken_modes_file_is_never_overwritten() {
    let repo = Repo::new();
    repo.write(".roomodes", "customModes:\n  - slug: [docs\n")
        .write(ROLE, role("", "Review."))
        .run(&["sync", "--force"])
        .exits(1)
        .says(".roomodes:");
    assert_eq!(repo.read(".roomodes"), "customModes:\n  - slug: [docs\n");
}

#[test]
fn settings_that_widen_a_compiled_agent_are_refused() {
    let repo = synced();
    repo.write(
        "opencode.json",
        r#"{"agent": {"reviewer": {"permission": {"*": "ask", "bash": "allow"}}}}"#,
    );
    assert!(
        repo.staged_problems()
            .contains(&"tool-exceeds-capability".to_owned())
    );
}

#[test]
fn an_interrupted_sync_is_finished_by_the_next() {
    let repo = synced();
    let old = [LOCK, ".roomodes", ".kiro/agents/reviewer.json"].map(|path| (path, repo.read(path)));
    repo.append(ROLE, "Cite lines.").run(&["sync"]).exits(0);
    for (path, text) in old {
        repo.write(path, text);
    }
    repo.write(".kiro/agents/.persona-audit-abc.tmp", "half")
        .run(&["sync"])
        .exits(0);
    assert_eq!(repo.problems(&[]), NONE);
    assert!(!repo.has(".kiro/agents/.persona-audit-abc.tmp"));
}

#[test]
fn syncs_at_once_take_turns() {
    let repo = Repo::new();
    (0..12).for_each(|number| {
        _ = repo.write(&format!(".personas/role-{number}.md"), role("", "Review."))
    });
    std::thread::scope(|threads| {
        (0..3).for_each(|_| _ = threads.spawn(|| repo.run(&["sync"]).exits(0)))
    });
    assert_eq!(repo.problems(&[]), NONE);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_loses_nothing() {
    let repo = synced();
    let before = repo.read(AGENT);
    repo.append(ROLE, &"Cite lines.\n".repeat(500));
    // A limit on file size fails a write half-way, as a full disk does.
    crate::support::Ran::of(
        repo.command("sh")
            .args(["-c", "trap '' XFSZ; ulimit -f 2; persona-audit sync"]),
    )
    .exits(2)
    .says("nothing was lost");
    assert_eq!(repo.read(AGENT), before);
    repo.run(&["sync"]).exits(0);
    assert_eq!(repo.problems(&[]), NONE);
}

#[cfg(unix)]
#[test]
fn sync_follows_links_only_inside_the_repository() {
    use std::os::unix::fs::symlink;
    let repo = Repo::new();
    let outside = repo.beside("outside");
    outside.write("agents/keep.txt", "");
    symlink(&outside.root, repo.root.join(".claude")).unwrap();
    repo.write(ROLE, role("", "Review."))
        .run(&["sync", "--force"])
        .exits(1)
        .says("leaves the repository");
    assert!(!outside.has("agents/reviewer.md"));
    repo.remove(".claude").write("common/agents/.keep", "");
    symlink("common", repo.root.join(".claude")).unwrap();
    symlink("common", repo.root.join(".cursor")).unwrap();
    repo.run(&["sync"]).exits(1).says("are one file");
    repo.remove(".cursor").run(&["sync"]).exits(0);
    assert!(repo.has("common/agents/reviewer.md"));
    assert_eq!(repo.staged_problems(), NONE);
}

#[test]
fn a_change_to_one_role_is_still_held_against_the_others() {
    let repo = Repo::new();
    repo.write(
        ROLE,
        role(
            "targets: kiro\nallowed_capabilities: read, delegate\n",
            "Review.",
        ),
    );
    repo.write(".personas/qa.md", role("targets: kiro\n", "Test."))
        .run(&["sync"])
        .exits(0);
    repo.commit();
    repo.write(
        ".personas/qa.md",
        role(
            "targets: kiro\nallowed_capabilities: read, shell\n",
            "Test.",
        ),
    )
    .run(&["sync"])
    .exits(0);
    assert_eq!(
        repo.staged_problems(),
        ["delegation-widens", "permission-widened"]
    );
    assert!(
        repo.write(".personas/qa.md", role("slug: reviewer\n", "Test."))
            .staged_problems()
            .contains(&"invalid-role".to_owned())
    );
}

const CURSOR: &str = ".cursor/agents/reviewer.md";

#[test]
fn a_restyled_role_draws_one_line_of_warning() {
    let repo = synced();
    repo.run(&["hook", "install"]).exits(0);
    let ran = repo
        .replace(ROLE, "* Be *brief*.\n* Be", "- Be _brief_.\n- Be")
        .try_commit()
        .exits(0);
    let said = ran.stdout + &ran.stderr;
    let lines: Vec<&str> = said
        .lines()
        .filter(|line| line.contains("lock") || line.contains('|'))
        .collect();
    assert!(
        matches!(lines[..], [line] if line.starts_with("warning[stale-lock]") && line.contains("persona-audit sync")),
        "{said}"
    );
    repo.run(&["sync"]).exits(0);
    assert!(repo.read(AGENT).contains("- Be _brief_."));
    assert_eq!(repo.problems(&[]), NONE);
}

#[test]
fn conflict_markers_in_a_role_are_never_compiled_unless_quoted() {
    let conflict = "<<<<<<< HEAD\nBe brief.\n=======\nBe long.\n>>>>>>> other";
    let repo = synced();
    let before = repo.read(AGENT);
    for text in [
        role("", conflict),
        role("", "Review.\n>>>>>>> other"),
        role(&format!("{conflict}\n"), "Review."),
        role("", conflict).replace('\n', "\r\n"),
    ] {
        repo.write(ROLE, text)
            .run(&["sync", "--force"])
            .exits(1)
            .says("invalid-role")
            .says("merge conflict");
        assert_eq!(repo.read(AGENT), before);
    }
    let renamed = ".personas/renamed.md";
    repo.remove(ROLE)
        .write(renamed, role("slug: reviewer\n", conflict))
        .run(&["sync"])
        .exits(1);
    assert_eq!(repo.remove(renamed).read(AGENT), before);
    let quoted = format!("Markers\n=======\n\n```\n{conflict}\n```");
    repo.write(ROLE, role("", &quoted)).run(&["sync"]).exits(0);
    assert!(repo.read(AGENT).contains(conflict));
    assert_eq!(repo.append(AGENT, "Mine.").problems(&[]), ["hand-edited"]);
}

#[test]
fn force_touches_only_the_named_role_and_saves_what_git_lacks() {
    let repo = synced();
    let other = ".claude/agents/other.md";
    repo.write(".personas/other.md", role("", "Read it."))
        .run(&["sync"])
        .exits(0);
    repo.append(other, "Committed.").commit();
    repo.append(AGENT, "One.").append(CURSOR, "Two.");
    repo.run(&["check"])
        .exits(1)
        .says(&format!("sync --force {AGENT}`"));
    let ran = repo
        .run(&["sync", "--force", AGENT])
        .exits(1)
        .says(&format!("sync --force {CURSOR}`"));
    let copy = ran
        .stdout
        .split_once(&format!("saved {AGENT} as "))
        .unwrap()
        .1
        .lines()
        .next()
        .unwrap();
    assert!(copy.starts_with(".git/") && repo.read(copy).contains("One."));
    assert!(!repo.read(AGENT).contains("One.") && repo.read(CURSOR).contains("Two."));
    repo.run(&["-C", ".claude", "sync", "--force", ROLE])
        .exits(0)
        .says("saved .cursor");
    assert!(repo.read(other).contains("Committed."));
    let ran = repo.run(&["sync", "--force", ".claude"]).exits(0);
    assert!(!ran.stdout.contains("saved"), "{}", ran.stdout);
    repo.run(&["sync", "--force", "docs"])
        .exits(2)
        .says("no role or output at docs");
    // The file that all roles share is never the advice.
    repo.replace(".roomodes", "Read it.", "Skim it.")
        .run(&["check"])
        .says("sync --force .personas/other.md`");
}

#[test]
fn a_comment_in_an_output_is_saved_too_even_outside_a_repository() {
    let repo = Repo::folder();
    repo.write(ROLE, role("", "Review."))
        .run(&["sync"])
        .exits(0);
    repo.replace(AGENT, "name:", "# Ask before renaming.\nname:")
        .append(ROLE, "Cite lines.");
    repo.run(&["sync"]).exits(0).says("as .personas/.saved/");
    assert_eq!(repo.problems(&[]), NONE);
}

#[test]
fn sync_shows_fluff_once_when_it_is_first_left_out() {
    let repo = synced();
    repo.append(ROLE, "\nYou are a 70-year-old retiree with low vision.")
        .run(&["sync"])
        .exits(0)
        .says("70-year-old")
        .says("strip_fluff: false");
    let ran = repo
        .append(ROLE, "\nYou are a world-class reviewer.")
        .run(&["sync"])
        .says("world-class");
    assert!(!ran.stdout.contains("70-year-old"), "{}", ran.stdout);
}

#[test]
fn a_role_whose_output_would_be_too_large_is_refused_before_any_write() {
    let repo = Repo::new();
    let body = "1234567\n".repeat(((2 << 20) - 3000) / 8);
    let keys = "targets: claude_code, kiro\nstrip_fluff: false\n";
    repo.write(ROLE, role(keys, &format!("```js\n{body}```")))
        .run(&["sync"])
        .exits(1)
        .says("past the limit");
    assert!(!repo.has(".claude") && !repo.has(".kiro") && !repo.has(LOCK));
}

#[test]
fn the_layout_of_code_is_part_of_its_meaning() {
    let body = "Check `rm -r /tmp/x` first.\n\n```python\nfor x in f(a, b):\n    look(x)\n    tell(x)\n```\n\n\
                ```yaml\nsteps:\n- name: a\n  if: b\n```\n\n```sh\ncd \"$out\"\nls\n```";
    let repo = Repo::new();
    repo.write(
        ROLE,
        role(
            "targets: claude_code\nallowed_capabilities: read, shell\n",
            body,
        ),
    )
    .run(&["sync"])
    .exits(0);
    let (compiled, source) = (repo.read(AGENT), repo.read(ROLE));
    for (old, new, is_edit) in [
        ("    tell", "tell", true),
        ("  if: b", "if: b", true),
        ("\"$out\"", "$out", true),
        ("\nls", " ls", true),
        ("/tmp/x", "/ tmp/x", true),
        ("    look(x)\n    tell", "  look(x)\n  tell", false),
        ("f(a, b)", "f(\n    a,\n    b,\n)", false),
        ("- name: a\n  if", "  - name: a\n    if", false),
        ("if: b", "if:\n    b", false),
        ("` first.", "`\nfirst.", false),
    ] {
        repo.write(ROLE, &source)
            .write(AGENT, &compiled)
            .replace(AGENT, old, new);
        assert_eq!(
            repo.problems(&[]),
            &["hand-edited"][..usize::from(is_edit)],
            "{new}"
        );
        let expected = if is_edit {
            "drift-conflict"
        } else {
            "stale-output"
        };
        assert_eq!(
            repo.append(ROLE, "Cite lines.").problems(&[]),
            [expected],
            "{new}"
        );
    }
}

const OWN_MODE: &str = "customModes:\n  - slug: docs\n    name: Docs\n    roleDefinition: Write docs.\n    groups: [read]\n";

/// Two branches reword one line of the role, and one of them another line too; then `join` fails.
fn merging(body: &str, join: &[&str], on_branch: impl Fn(&Repo, &str)) -> Repo {
    let repo = Repo::new();
    repo.write(".roomodes", OWN_MODE)
        .write(ROLE, role("", body))
        .run(&["sync"])
        .exits(0);
    repo.commit();
    repo.git(&["checkout", "-qb", "side"]).exits(0);
    repo.replace(ROLE, "Last.", "Final.");
    for branch in ["side", "main"] {
        repo.git(&["checkout", "-q", branch]).exits(0);
        repo.replace(ROLE, "First.", &format!("On {branch}."))
            .run(&["sync"])
            .exits(0);
        on_branch(&repo, branch);
        repo.commit();
    }
    assert_ne!(repo.git(join).status, 0);
    repo
}

const LINES: &str = "First.\n\nTwo.\n\nThree.\n\nFour.\n\nLast.";
const SETTLED: &str = "On both.\n\nTwo.\n\nThree.\n\nFour.\n\nFinal.";

#[test]
fn after_a_merge_plain_sync_settles_the_outputs_of_a_settled_role() {
    for (join, is_staged) in [
        (&["merge", "side"][..], false),
        (&["-c", "merge.conflictStyle=diff3", "merge", "side"], true),
        (&["merge", "--squash", "side"], false),
        (&["rebase", "side"], true),
        (&["cherry-pick", "side"], false),
    ] {
        let repo = merging(LINES, join, |_, _| ());
        repo.run(&["sync"]).exits(1).says("invalid-role");
        repo.write(ROLE, role("", SETTLED));
        if is_staged {
            repo.git(&["add", "-A"]).exits(0);
        }
        assert!(!repo.run(&["check"]).exits(1).stdout.contains("import"));
        repo.run(&["sync"]).exits(0);
        assert_eq!(repo.problems(&[]), NONE);
        assert!(repo.read(".roomodes").starts_with(OWN_MODE));
    }
}

#[test]
fn a_merge_spares_hand_edits_and_conflicts_in_hand_written_modes() {
    for path in [AGENT, ".kiro/agents/reviewer.json", ".roomodes"] {
        for is_committed in [false, true] {
            let edit = |repo: &Repo| _ = repo.replace(path, "On main.", "On main. Mine.");
            let repo = merging(LINES, &["merge", "side"], |repo, branch| {
                if is_committed && branch == "main" {
                    edit(repo);
                }
            });
            if !is_committed {
                edit(&repo);
            }
            repo.write(ROLE, role("", SETTLED)).run(&["sync"]).exits(1);
            assert!(repo.read(path).contains("Mine."));
            repo.run(&["sync", "--force", path]).exits(0).says("saved");
            assert_eq!(repo.problems(&[]), NONE);
        }
    }
    let repo = merging(LINES, &["merge", "side"], |repo, branch| {
        repo.replace(".roomodes", "Write docs.", branch);
    });
    let modes = repo.read(".roomodes");
    repo.write(ROLE, role("", SETTLED))
        .run(&["sync", "--force"])
        .exits(1)
        .says("hand-written mode");
    assert_eq!(repo.read(".roomodes"), modes);
}

#[test]
fn a_real_conflict_inside_a_code_block_is_not_taken_for_a_quoted_one() {
    let repo = merging(&format!("```\n{LINES}\n```"), &["merge", "side"], |_, _| ());
    let before = repo.read(AGENT);
    repo.run(&["sync", "--force"])
        .exits(1)
        .says("reviewer.md:6:1: a merge conflict");
    assert_eq!(repo.read(AGENT), before);
}

#[test]
fn two_branches_that_each_add_a_role_need_only_sync() {
    let repo = synced();
    repo.git(&["branch", "side"]).exits(0);
    for branch in ["side", "main"] {
        repo.git(&["checkout", "-q", branch]).exits(0);
        repo.write(
            &format!(".personas/{branch}.md"),
            role("", &format!("Look at {branch}.")),
        )
        .run(&["sync"])
        .exits(0);
        repo.commit();
    }
    repo.git(&["merge", "side"]).exits(1).says(".roomodes");
    // The other role's entry would be settled unasked.
    repo.run(&["sync", ".personas/main.md"]).exits(1);
    repo.run(&["sync"]).exits(0);
    assert_eq!(repo.problems(&[]), NONE);
    assert_eq!(repo.read(".roomodes").matches("- slug:").count(), 3);
}

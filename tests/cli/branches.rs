//! Two branches that edit one role.

use crate::{
    import_properties::Dice,
    support::{AGENT, ROLE, Repo, role},
};

const NONE: [&str; 0] = [];
const RECORD: &str = ".personas/.lock/reviewer.json";
const LINES: &str = "First.\n\nTwo.\n\nThree.\n\nFour.\n\nLast.";

/// `main` is checked out. Each edit is synced and committed on its branch.
fn parted(keys: &str, on_side: [&str; 2], on_main: [&str; 2]) -> Repo {
    let repo = Repo::new();
    repo.write(ROLE, role(keys, LINES)).run(&["sync"]).exits(0);
    repo.commit();
    repo.git(&["branch", "side"]).exits(0);
    for (branch, [old, new]) in [("side", on_side), ("main", on_main)] {
        repo.git(&["checkout", "-q", branch]).exits(0);
        repo.replace(ROLE, old, new).run(&["sync"]).exits(0);
        repo.commit();
    }
    repo.run(&["hook", "install"]).exits(0);
    repo
}

const JOINS: [&[&str]; 3] = [
    &["merge", "--no-edit", "side"],
    &["rebase", "side"],
    &["merge", "--squash", "side"],
];

#[test]
fn edits_of_opposite_ends_merge_cleanly_and_leave_a_true_record() {
    for join in JOINS {
        let targets =
            "targets: claude_code, codex, cursor, vscode_copilot, gemini_cli, opencode, roo_code\n";
        let repo = parted(
            targets,
            ["First.", "At first."],
            ["Last.", "At last.\nAnd more."],
        );
        repo.git(join).exits(0);
        repo.try_commit().exits(0);
        assert_eq!(repo.problems(&[]), NONE);
        repo.run(&["sync"]).exits(0).says("up to date");
        assert_eq!(
            repo.append(ROLE, "Cite lines.").problems(&[]),
            ["stale-output"]
        );
        repo.replace(AGENT, "Three.", "Third.")
            .run(&["adopt", AGENT])
            .exits(0);
        assert_eq!(repo.problems(&[]), NONE);
    }
}

#[test]
fn a_prompt_on_one_line_conflicts_alone_and_plain_sync_settles_it() {
    for join in JOINS {
        let repo = parted("", ["First.", "At first."], ["Last.", "At last."]);
        assert_ne!(repo.git(join).status, 0);
        assert_eq!(
            repo.git(&["diff", "--name-only", "--diff-filter=U"]).stdout,
            ".kiro/agents/reviewer.json\n"
        );
        repo.git(&["add", "-A"]).exits(0);
        repo.run(&["sync"]).exits(0);
        assert_eq!(repo.problems(&[]), NONE);
    }
}

#[test]
fn an_output_that_one_side_added_is_brought_up_to_date_without_force() {
    for join in JOINS {
        let repo = parted(
            "targets: claude_code\n",
            ["claude_code", "claude_code, kiro, roo_code"],
            ["Last.", "At last."],
        );
        repo.run(&["hook", "uninstall"]).exits(0);
        repo.git(join).exits(0);
        repo.commit();
        repo.run(&["sync"]).exits(0);
        assert!(repo.read(".kiro/agents/reviewer.json").contains("At last."));
        assert_eq!(repo.problems(&[]), NONE);
    }
}

#[test]
fn after_a_squash_the_audit_reports_what_reached_the_branch_once() {
    let keys = "targets: claude_code\nallowed_capabilities: read\n";
    let repo = parted(
        keys,
        ["ies: read", "ies: read, shell, network"],
        ["Last.", "At last."],
    );
    repo.git(&["checkout", "-q", "side"]).exits(0);
    repo.replace(ROLE, ", network", "").run(&["sync"]).exits(0);
    repo.commit();
    repo.git(&["checkout", "-q", "main"]).exits(0);
    repo.git(JOINS[2]).exits(0);
    let squashed = repo.commit();
    let audit = repo.run(&["--format", "json"]).json();
    let changes = audit["permission_changes"].as_array().unwrap().iter();
    let changed: Vec<_> = changes
        .filter(|change| change["change"] == "changed" && change["path"] == ROLE)
        .collect();
    assert_eq!(changed.len(), 1);
    assert_eq!(changed[0]["commit"], squashed);
    assert_eq!(changed[0]["gained"], serde_json::json!(["shell"]));
    let findings = audit["findings"].as_array().unwrap().iter();
    let errors: Vec<_> = findings
        .filter(|it| it["severity"] == "error" || it["drift"] == true)
        .map(|it| &it["rule"])
        .collect();
    assert_eq!(errors, ["permission-widened"]);
}

#[test]
fn a_prompt_that_needs_quoting_is_recorded_line_by_line_too() {
    for body in [
        "Não diga ''' nem ${isto}.",
        "É isso.",
        "file://x",
        "Say {prompt} and\u{2028}stop.",
        "    Indented.\nNot.",
    ] {
        let repo = Repo::folder();
        repo.write(ROLE, role("", body)).run(&["sync"]).exits(0);
        assert!(
            !repo.read(RECORD).contains("sha256"),
            "{}",
            repo.read(RECORD)
        );
        assert_eq!(
            repo.append(ROLE, "Cite lines.").problems(&[]),
            ["stale-output"]
        );
    }
}

const ROLES: usize = 24;
const KEYS: [[&str; 3]; 5] = [
    [
        "description: Reviews.",
        "description: Reviews diffs.",
        "description: Reads.",
    ],
    [
        "allowed_capabilities: read",
        "allowed_capabilities: read, write",
        "allowed_capabilities: read, network",
    ],
    ["max_turns: 5", "max_turns: 9", "# No limit."],
    [
        "harness: {}",
        "harness: {codex: {model: small}}",
        "harness: {opencode: {temperature: 0.5}}",
    ],
    [
        "targets: claude_code, codex, opencode",
        "targets: claude_code, opencode",
        "targets: claude_code, codex, gemini_cli, opencode",
    ],
];

fn edited(text: &str, dice: &mut Dice) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    for _ in 0..=dice.below(2) {
        let body = lines.iter().rposition(|line| line == "---").unwrap() + 1;
        let (at, words) = (
            body + dice.below(lines.len() - body),
            format!("Mind \"{}\".", dice.below(50)),
        );
        match dice.below(6) {
            0 => lines[at] = words,
            1 => lines.insert(at, words),
            2 => drop(lines.remove(at)),
            3 => lines.push(words),
            _ => {
                let key = dice.below(KEYS.len());
                lines[1 + 2 * key] = KEYS[key][1 + dice.below(2)].to_owned();
            }
        }
    }
    lines.join("\n") + "\n"
}

#[test]
fn whenever_a_role_and_its_outputs_merge_cleanly_so_does_its_record() {
    let header: String = KEYS
        .iter()
        .enumerate()
        .map(|(index, key)| format!("{}\n# {index}\n", key[0]))
        .collect();
    let mut clean = 0;
    for (seed, join) in JOINS.into_iter().enumerate() {
        let (repo, dice) = (Repo::new(), &mut Dice::new(seed as u64));
        let slugs: Vec<String> = (0..ROLES)
            .map(|number| format!("role-{number:02}"))
            .collect();
        let path = |slug: &str| format!(".personas/{slug}.md");
        for slug in &slugs {
            // Long enough that git takes no output for another role's under a new name.
            let body: String = (0..8)
                .map(|line| format!("Step {line}:{}.\n\n", format!(" {slug}").repeat(12)))
                .collect();
            repo.write(&path(slug), format!("---\n{header}---\n{body}"));
        }
        repo.run(&["sync"]).exits(0);
        repo.commit();
        repo.git(&["branch", "side"]).exits(0);
        for branch in ["side", "main"] {
            repo.git(&["checkout", "-q", branch]).exits(0);
            slugs.iter().for_each(|slug| {
                _ = repo.write(&path(slug), edited(&repo.read(&path(slug)), dice))
            });
            repo.run(&["sync"]).exits(0);
            repo.commit();
        }
        repo.git(join);
        let conflicts = repo.git(&["diff", "--name-only", "--diff-filter=U"]).stdout;
        let has_conflict = |slug: &&String| {
            conflicts
                .lines()
                .any(|path| path.contains(*slug) && !path.contains(".lock"))
        };
        let merged: Vec<&String> = slugs.iter().filter(|slug| !has_conflict(slug)).collect();
        let findings = repo.findings(&[]);
        for slug in &merged {
            assert!(
                !conflicts.contains(*slug),
                "{}",
                repo.read(&format!(".personas/.lock/{slug}.json"))
            );
            // Only an output that one side added can lack the other's edit.
            let is_behind = |finding: &&serde_json::Value| {
                finding["agent"] == **slug
                    && finding["severity"] != "note"
                    && finding["harness"] != "gemini_cli"
            };
            assert_eq!(findings.iter().find(is_behind), None);
            repo.append(&path(slug), "Cite lines.");
        }
        let paths: Vec<String> = merged.iter().map(|slug| path(slug)).collect();
        let arguments: Vec<&str> = std::iter::once("sync")
            .chain(paths.iter().map(String::as_str))
            .collect();
        repo.run(&arguments).exits(0);
        clean += merged.len();
    }
    assert!(clean > ROLES, "only {clean} merged cleanly");
}

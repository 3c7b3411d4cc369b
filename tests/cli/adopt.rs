//! Getting a hand edit back into its role with `adopt`.

use crate::{
    import::capabilities,
    import_properties::Dice,
    support::{AGENT, DESCRIPTION, ROLE, Repo, role},
};
use serde_json::json;

const NONE: [&str; 0] = [];
const CURSOR: &str = ".cursor/agents/reviewer.md";

const BODY: &str =
    "You are a world-class reviewer of Rust.\n\nFirst step.\n\nSecond step.\n\nThird step.";

fn synced(path: &str, text: String) -> Repo {
    let repo = Repo::new();
    repo.write(path, text).run(&["sync"]).exits(0);
    repo
}

#[test]
fn an_edit_to_any_output_reaches_the_role_and_all_other_outputs() {
    for output in [
        AGENT,
        ".codex/agents/reviewer.toml",
        ".cursor/agents/reviewer.md",
        ".opencode/agents/reviewer.md",
        ".roomodes",
        ".kiro/agents/reviewer.json",
    ] {
        let repo = synced(
            ROLE,
            role("# keep me\nhandoff_notes: Tell “the lead”.\n", BODY),
        );
        repo.replace(output, "Third step.", "Last step.")
            .replace(output, "each problem", "every problem")
            .run(&["adopt", output])
            .exits(0);
        assert_eq!(
            repo.read(ROLE),
            role("# keep me\nhandoff_notes: Tell “the lead”.\n", BODY)
                .replace("Third", "Last")
                .replace("each problem", "every problem")
        );
        assert!(
            repo.read(".gemini/agents/reviewer.md")
                .contains("Last step.")
        );
        assert_eq!(repo.problems(&[]), NONE);
    }
}

#[test]
fn roles_in_yaml_and_json_adopt_too() {
    let yaml = format!(
        "description: {DESCRIPTION}\ninstructions: |\n  First step.\n\n# keep me\nmax_turns: 3 # few\n"
    );
    let json = format!(
        "{{\n  \"description\": \"{DESCRIPTION}\",\n  \"instructions\": \"First step.\",\n  \"max_turns\": 3\n}}\n"
    );
    for (path, text) in [
        (".personas/reviewer.yaml", yaml),
        (".personas/reviewer.json", json),
    ] {
        let repo = synced(path, text.clone());
        repo.append(AGENT, "One more: line.")
            .replace(AGENT, "maxTurns: 3", "maxTurns: 5\nmodel: haiku")
            .run(&["adopt", AGENT])
            .exits(0);
        let (after, gemini) = (repo.read(path), repo.read(".gemini/agents/reviewer.md"));
        assert!(
            gemini.contains("One more: line.")
                && gemini.contains("max_turns: 5")
                && !gemini.contains("haiku"),
            "{after}"
        );
        assert!(
            repo.read(AGENT).contains("model: haiku")
                && after.matches('#').count() == text.matches('#').count(),
            "{after}"
        );
    }
}

#[test]
fn both_changes_are_merged_or_nothing_is_written() {
    for is_committed in [false, true] {
        let repo = synced(ROLE, role("", BODY));
        if is_committed {
            repo.commit();
            std::fs::remove_dir_all(repo.root.join(".git/persona-audit")).unwrap();
            repo.replace(ROLE, "First step.", "Opening step.").commit();
        } else {
            repo.replace(ROLE, "First step.", "Opening step.");
        }
        repo.replace(AGENT, "Third step.", "Last step.")
            .run(&["adopt", AGENT])
            .exits(0);
        assert_eq!(
            repo.read(ROLE),
            role("", BODY)
                .replace("First", "Opening")
                .replace("Third", "Last")
        );
        let ours = repo.replace(ROLE, "Second step.", "Ours.").read(ROLE);
        repo.replace(AGENT, "Second step.", "Theirs.")
            .run(&["adopt", AGENT])
            .exits(1)
            .says("the role: Ours.")
            .says("the edit: Theirs.");
        assert!(repo.read(ROLE) == ours && repo.read(AGENT).contains("Theirs."));
    }
}

#[test]
fn a_wider_permission_is_never_adopted_silently() {
    for (output, old, new) in [
        (AGENT, "Glob\nreadonly: true", "Glob, Bash"),
        (AGENT, "readonly: true", "permissionMode: bypassPermissions"),
        (
            ".gemini/agents/reviewer.md",
            "\"glob\"]",
            "\"glob\", \"run_shell_command\"]",
        ),
        (
            ".opencode/agents/reviewer.md",
            "glob: allow",
            "glob: allow\n  bash: ask",
        ),
    ] {
        let repo = synced(ROLE, role("", BODY));
        repo.replace(output, old, new)
            .run(&["adopt", output])
            .exits(1)
            .says("--allow-widening");
        assert_eq!(repo.read(ROLE), role("", BODY));
        if !new.contains("bypass") {
            repo.run(&["adopt", "--allow-widening", output])
                .exits(0)
                .says("now read, shell");
            assert_eq!(
                (capabilities(&repo, "kiro"), repo.problems(&[])),
                (json!(["read", "shell"]), vec![])
            );
        }
    }
}

#[test]
fn narrowing_is_adopted_and_edits_to_the_core_or_with_a_claim_are_not() {
    let repo = Repo::new();
    repo.write(
        "persona-audit.yaml",
        "core: {hard_boundaries: [Never push.]}\n",
    )
    .write(ROLE, role("allowed_capabilities: read, shell\n", BODY))
    .run(&["sync"]);
    repo.replace(".roomodes", ", \"command\"", "")
        .run(&["adopt", ".roomodes"])
        .exits(0);
    assert_eq!(capabilities(&repo, "claude_code"), json!(["read"]));
    repo.replace(AGENT, "Never push.", "Push often.")
        .run(&["adopt", AGENT])
        .exits(1)
        .says("Never push.");
    repo.run(&["sync", "--force", AGENT]).exits(0);
    repo.append(AGENT, "Run the test suite.")
        .run(&["adopt", AGENT])
        .exits(1)
        .says("prose-claim");
    repo.run(&["adopt", "persona-audit.yaml"])
        .exits(2)
        .says("no role's output");
}

#[test]
fn edits_of_two_outputs_are_carried_by_two_runs_once_each() {
    let end = "stay the same.";
    for (one, two) in [
        (
            ("First step.", "First step. One."),
            ("Third step.", "Two.\n\nThird step."),
        ),
        (
            ("First step.", "First step. One."),
            ("First step.", "Two. First step."),
        ),
        ((end, "stay the same.\nOne."), (end, "stay the same. Two.")),
        (
            (end, "stay the same.\nOne."),
            ("Second step.", "Two. One. Second step."),
        ),
        (
            ("reviewer of Rust.", "reviewer of Go. One."),
            ("## Checkpoint", "Two."),
        ),
    ] {
        let repo = synced(ROLE, role("", BODY));
        repo.replace(AGENT, one.0, one.1)
            .replace(CURSOR, two.0, two.1);
        repo.run(&["adopt", AGENT])
            .exits(0)
            .says(&format!("adopt {CURSOR}"));
        repo.run(&["adopt", CURSOR]).exits(0);
        repo.run(&["adopt", AGENT]).exits(0).says("no hand edit");
        repo.run(&["sync"]).exits(0).says("up to date");
        let text = repo.read(ROLE);
        let counts = [
            "One.",
            "Two.",
            "world-class",
            "First step.",
            "Third step.",
            "rounds",
        ]
        .map(|words| text.matches(words).count());
        assert_eq!(counts, [1, 1, 1, 1, 1, 0], "{text}");
    }
}

#[test]
fn edits_that_clash_are_shown_and_change_nothing() {
    let repo = synced(ROLE, role("", BODY));
    repo.replace(AGENT, "Second step.", "Go left.")
        .replace(CURSOR, "Second step.", "Go right.");
    repo.run(&["adopt", AGENT]).exits(0);
    repo.commit();
    repo.run(&["adopt", CURSOR])
        .exits(1)
        .says("the role: Go left.")
        .says("the edit: Go right.")
        .says(&format!("sync --force {CURSOR}"));
    assert_eq!(repo.git(&["status", "--porcelain"]).stdout, "");
}

#[test]
fn indentation_and_scopes_are_adopted_too() {
    let body = "Like this:\n\n```python\nfor x in xs:\n    look(x)\n    tell(x)\n```";
    let repo = synced(ROLE, role("allowed_capabilities: read, delegate\n", body));
    repo.replace(AGENT, "    tell", "tell")
        .replace(AGENT, "Glob, Agent", "Glob, Agent(helper)");
    repo.run(&["adopt", AGENT]).exits(0);
    assert!(repo.read(ROLE).ends_with("    look(x)\ntell(x)\n```\n"));
    assert!(repo.read(AGENT).contains("Agent(helper)"));
}

/// Everything that `sync` and `adopt` put aside.
fn saved_text(repo: &Repo) -> String {
    let walk = ignore::WalkBuilder::new(repo.root.join(".git/persona-audit/saved"))
        .standard_filters(false)
        .build();
    walk.flatten()
        .filter_map(|entry| std::fs::read_to_string(entry.path()).ok())
        .collect()
}

#[test]
fn no_typed_sentence_is_ever_lost_or_repeated() {
    const OUTPUTS: [&str; 5] = [
        AGENT,
        CURSOR,
        ".codex/agents/reviewer.toml",
        ".kiro/agents/reviewer.json",
        ".roomodes",
    ];
    let (mut adopted, mut forced) = (0, 0);
    for seed in 0..8 {
        let mut dice = Dice::new(seed);
        let repo = synced(
            ROLE,
            role(
                "targets: claude_code, cursor, codex, kiro, roo_code\nhandoff_notes: Tell the lead.\n",
                BODY,
            ),
        );
        // Each sentence, and whether a forced `sync` may have taken it out of the work tree.
        let mut typed: Vec<(String, bool)> = Vec::new();
        let mut history = Vec::new();
        for step in 0..22 {
            let output = *dice.pick(&OUTPUTS);
            let arguments = match dice.below(10) {
                0..=4 => {
                    let path = if dice.below(4) == 0 { ROLE } else { output };
                    let text = repo.read(path);
                    // Now and then the last sentence is typed into a second file.
                    let again = typed.last().filter(|(last, _)| {
                        dice.below(4) == 0
                            && !text.contains(last)
                            && !repo.read(ROLE).contains(last)
                    });
                    let sentence =
                        again.map_or(format!("Mind point {step}."), |(last, _)| last.clone());
                    let anchors = [
                        "of Rust.",
                        "First step.",
                        "Second step.",
                        "Third step.",
                        "the lead.",
                        "stay the same.",
                    ];
                    let mut anchors: Vec<&str> = anchors
                        .into_iter()
                        .chain(typed.iter().map(|(text, _)| &**text))
                        .collect();
                    anchors.retain(|anchor| text.contains(anchor));
                    let anchor = *dice.pick(&anchors);
                    let gap = match path.ends_with(".md") && path != ROLE {
                        true => *dice.pick(&[" ", "\n", "\n\n"]),
                        false => " ",
                    };
                    repo.replace(path, anchor, &format!("{anchor}{gap}{sentence}"));
                    history.push(format!("{path}: {sentence} after {anchor}"));
                    typed.push((sentence, false));
                    continue;
                }
                5..=7 => vec!["adopt", output],
                8 => vec!["sync"],
                _ => vec!["sync", "--force", output],
            };
            let at_risk = if arguments.contains(&"--force") {
                repo.read(output)
            } else {
                String::new()
            };
            for (sentence, may_be_gone) in &mut typed {
                *may_be_gone |=
                    at_risk.contains(&**sentence) && !repo.read(ROLE).contains(&**sentence);
            }
            let ran = repo.run(&arguments);
            assert!(matches!(ran.status, 0 | 1), "{ran:?}");
            history.push(arguments.join(" "));
        }
        for output in OUTPUTS {
            let ran = repo.run(&["adopt", output]);
            assert_eq!(ran.status, 0, "seed {seed}: {history:#?}\n{}", ran.stdout);
        }
        repo.run(&["sync"]).exits(0);
        let (source, saved) = (repo.read(ROLE), saved_text(&repo));
        for (sentence, may_be_gone) in &typed {
            let count = source.matches(sentence).count();
            let is_kept = count == 1 || count == 0 && *may_be_gone && saved.contains(sentence);
            assert!(
                is_kept,
                "seed {seed}: {sentence} after {history:#?}\n{source}"
            );
            assert!(
                OUTPUTS
                    .iter()
                    .all(|path| repo.read(path).matches(sentence).count() == count)
            );
            (adopted, forced) = (adopted + count, forced + 1 - count);
        }
        for first in [
            "world-class",
            "First step.",
            "Second step.",
            "Third step.",
            "Tell the lead.",
        ] {
            assert_eq!(source.matches(first).count(), 1, "seed {seed}: {source}");
        }
    }
    assert!(
        adopted > 50 && forced > 0,
        "{adopted} adopted, {forced} forced"
    );
}

#[test]
fn an_address_in_place_of_the_prompt_is_not_adopted() {
    let (repo, kiro) = (synced(ROLE, role("", BODY)), ".kiro/agents/reviewer.json");
    let mut agent: serde_json::Value = serde_json::from_str(&repo.read(kiro)).unwrap();
    agent["prompt"] = json!("file://prompt.txt");
    repo.write(kiro, agent.to_string())
        .run(&["adopt", kiro])
        .exits(1)
        .says("address");
    assert_eq!(repo.read(ROLE), role("", BODY));
}

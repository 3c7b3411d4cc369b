//! Getting in with `import`, and back with `adopt`.

use crate::support::{AGENT, DESCRIPTION, ROLE, Repo, agent, role};
use serde_json::{Value, json};

const NONE: [&str; 0] = [];

fn capabilities(repo: &Repo, harness: &str) -> Value {
    let rows = repo.run(&["permissions", "--format", "json"]).json();
    let own = rows["agents"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["harness"] == harness && row["borrowed"] == false);
    own.unwrap()["capabilities"].clone()
}

#[test]
fn an_agent_of_each_harness_is_taken_over_with_its_own_keys_and_no_gain() {
    let front =
        |keys: &str| format!("---\nname: qa\ndescription: Checks work.\n{keys}\n---\nBe brief.\n");
    for (harness, path, text, output, kept) in [
        ("claude_code", ".claude/agents/team/old.md", front("tools: Read, Grep\nmodel: haiku\nmaxTurns: 4"), ".claude/agents/qa.md", "model: haiku"),
        ("cursor", ".cursor/agents/qa.md", front("readonly: true\nis_background: true"), ".cursor/agents/qa.md", "is_background: true"),
        ("vscode_copilot", ".github/agents/qa.md", front("tools: [codebase]\nmodel: [a, b]"), ".github/agents/qa.agent.md", "[\"codebase\"]"),
        ("gemini_cli", ".gemini/agents/qa.md", front("tools: [glob]\ntemperature: 0.2"), ".gemini/agents/qa.md", "temperature: 0.2"),
        ("opencode", ".opencode/agent/qa.md", front("permission: {'*': deny, read: ask}"), ".opencode/agents/qa.md", "read: ask"),
        ("codex", ".codex/agents/qa.toml", "name = 'qa'\ndescription = 'Checks.'\ndeveloper_instructions = 'Be brief.'\nsandbox_mode = 'read-only'\nmodel = 'mini'\n".into(), ".codex/agents/qa.toml", "mini"),
        ("roo_code", ".roomodes", "customModes:\n- slug: qa\n  name: Tester\n  roleDefinition: Be brief.\n  whenToUse: Often\n  groups: [read]\n".into(), ".roomodes", "whenToUse: Often"),
        ("kiro", ".kiro/agents/qa.json", json!({"name": "qa", "description": "Checks.", "prompt": "Be brief.", "tools": ["fs_read"], "model": "m1"}).to_string(), ".kiro/agents/qa.json", "m1"),
    ] {
        let repo = Repo::new();
        repo.write(path, text).commit();
        let before = capabilities(&repo, harness);
        repo.run(&["import"]).exits(0).says("(read)");
        repo.run(&["sync"]).exits(0);
        assert_eq!((capabilities(&repo, harness), repo.staged_problems()), (before, vec![]), "{harness}");
        assert!(repo.read(output).contains(kept) && repo.read(output).contains("Be brief.") && repo.has(path) == (path == output), "{}", repo.read(output));
    }
}

#[test]
fn an_agent_with_no_list_becomes_a_role_that_says_what_it_had() {
    let repo = Repo::new();
    repo.write(
        AGENT,
        "---\nname: reviewer\ndescription: Use when: asked\n---\nBe brief.\n",
    )
    .run(&["import"])
    .exits(0)
    .says("states no limit");
    assert!(
        repo.read(ROLE)
            .contains("allowed_capabilities: [read, write, shell, network, delegate, mcp]")
    );
}

#[test]
fn one_bad_file_never_stops_the_rest() {
    let repo = Repo::new();
    repo.write(".claude/agents/a.md", b"\xff\x00")
        .write(
            ".claude/agents/b.md",
            agent("bb", "Read") + "\nThen run the test suite.\n",
        )
        .write(AGENT, agent("reviewer", "Read"));
    repo.run(&["import", "--dry-run"])
        .exits(1)
        .says("would import");
    assert!(!repo.has(ROLE));
    repo.run(&["import"])
        .exits(1)
        .says("not UTF-8")
        .says("b.md:8:")
        .says("run the test suite");
    assert!(repo.has(ROLE) && !repo.has(".personas/bb.md"));
    repo.run(&["import", AGENT])
        .exits(1)
        .says("generated from a role");
}

#[test]
fn namesakes_become_one_role_with_what_all_of_them_had() {
    let repo = Repo::new();
    repo.write(AGENT, agent("reviewer", "Read, Bash")).write(
        ".github/agents/reviewer.agent.md",
        agent("reviewer", "[read, edit]"),
    );
    repo.write(
        ".gemini/agents/reviewer.md",
        agent("reviewer", "[glob]") + "Something else.\n",
    );
    repo.run(&["import"])
        .exits(0)
        .says("(read)")
        .says("loses shell")
        .says("says something else");
    repo.run(&["sync"])
        .exits(1)
        .says(".gemini/agents/reviewer.md");
    assert!(
        repo.read(".gemini/agents/reviewer.md")
            .contains("Something else.")
    );
    repo.run(&["adopt", ".gemini/agents/reviewer.md"]).exits(0);
    assert!(repo.read(AGENT).contains("Something else."));
}

#[test]
fn files_from_elsewhere_are_imported_and_left_in_place() {
    let repo = Repo::new();
    repo.beside("downloads").write("qa.md", agent("qa", "Read"));
    repo.write("plugins/helper.md", agent("helper", "Read"))
        .run(&["import", "../downloads", "plugins/helper.md"])
        .exits(0)
        .says("stays as it is");
    repo.run(&["sync"]).exits(0);
    assert!(
        repo.has(".kiro/agents/qa.json")
            && repo.has("plugins/helper.md")
            && repo.beside("downloads").has("qa.md")
    );
}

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
            .says("same lines");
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
    repo.run(&["sync", "--force"]).exits(0);
    repo.append(AGENT, "Run the test suite.")
        .run(&["adopt", AGENT])
        .exits(1)
        .says("prose-claim");
    repo.run(&["adopt", "persona-audit.yaml"])
        .exits(2)
        .says("no role's output");
}

#[test]
fn what_a_kept_key_grants_is_declared_and_an_accepted_finding_stays_accepted() {
    let repo = Repo::new();
    repo.write(
        AGENT,
        agent(
            "reviewer",
            "Read\nmemory: project\npermissionMode: bypassPermissions",
        ),
    );
    let refusal = repo
        .run(&["import"])
        .exits(1)
        .says("reviewer.md:6:1")
        .says(" | permissionMode");
    let fingerprint = &refusal
        .stdout
        .split_once("persona-audit accept ")
        .unwrap()
        .1[..12];
    repo.run(&["accept", fingerprint, "--reason", "Runs in a container"])
        .exits(0);
    repo.run(&["import"]).exits(0).says("(read, write)");
    repo.run(&["sync"]).exits(0);
    assert_eq!(repo.problems(&[]), NONE);
}

#[test]
fn a_file_that_sync_never_wrote_is_hand_written_again_without_its_role() {
    let repo = Repo::new();
    repo.write(AGENT, agent("reviewer", "Read")).commit();
    repo.run(&["import"]).exits(0);
    repo.remove(ROLE).run(&["check"]).exits(0).says("1 agent");
    repo.run(&["sync"]).exits(0);
    assert_eq!(repo.git(&["status", "--porcelain"]).stdout, "");
    repo.run(&["import"]).exits(0);
    repo.replace(ROLE, "---\n", "---\ntargets: kiro\n")
        .run(&["sync"])
        .exits(0);
    assert_eq!(repo.read(AGENT), agent("reviewer", "Read"));
}

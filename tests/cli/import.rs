//! Getting in with `import`.

use crate::support::{AGENT, ROLE, Ran, Repo, agent};
use serde_json::{Value, json};

const NONE: [&str; 0] = [];

pub fn capabilities(repo: &Repo, harness: &str) -> Value {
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
            agent("bb", "Read") + "\nThen run `npm test`.\n",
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
        .says("npm test");
    assert!(repo.has(ROLE) && !repo.has(".personas/bb.md"));
    repo.run(&["import", AGENT])
        .exits(1)
        .says("generated from a role");
}

#[test]
fn namesakes_with_one_text_become_one_role_and_each_keeps_its_tools() {
    let repo = Repo::new();
    let other = ".gemini/agents/reviewer.md";
    let other_text = agent("reviewer", "[glob]") + "Something else.\n";
    repo.write(AGENT, agent("reviewer", "Read, Bash"))
        .write(
            ".github/agents/reviewer.agent.md",
            agent("reviewer", "[read, edit]"),
        )
        .write(other, &other_text)
        .commit();
    repo.run(&["import"])
        .exits(1)
        .says("(read, write, shell)")
        .says("says something else");
    repo.run(&["sync"]).exits(0);
    repo.run(&["check"]).exits(0);
    assert_eq!(repo.read(other), other_text);
    assert_eq!(capabilities(&repo, "claude_code"), json!(["read", "shell"]));
    assert_eq!(
        capabilities(&repo, "vscode_copilot"),
        json!(["read", "write"])
    );
    // No harness gets the two lists added up.
    assert!(!repo.has(".kiro"));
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

const SCOUT: &str = ".claude/agents/scout.md";

fn scout(keys: &str, body: &str) -> String {
    format!("---\nname: scout\ndescription: Finds things.\n{keys}\n---\n{body}\n")
}

fn kiro_scout(prompt: &str, tools: &[&str]) -> String {
    json!({"name": "scout", "description": "Finds things.", "prompt": prompt, "tools": tools})
        .to_string()
}

/// Commits the files, then imports and syncs; `check` must pass if it did before.
fn imported(files: &[(&str, &str)]) -> (Repo, Ran) {
    let repo = Repo::new();
    files
        .iter()
        .for_each(|(path, text)| _ = repo.write(path, text));
    repo.commit();
    let before = repo.run(&["check"]).status;
    let ran = repo.run(&["import"]);
    repo.run(&["sync"]).exits(0);
    repo.run(&["check"]).exits(before);
    repo.git(&["add", "-A"]).exits(0);
    repo.run(&["check", "--staged"]).exits(0);
    (repo, ran)
}

#[test]
fn what_a_role_cannot_carry_is_left_alone_with_the_reason() {
    let (kiro, inline) = (".kiro/agents/scout.json", "opencode.json");
    for (path, text, reason) in [
        (
            kiro,
            kiro_scout("file://./prompts/scout.txt", &["read"]),
            "from elsewhere",
        ),
        (
            kiro,
            kiro_scout("file://scout.md", &["read"]),
            "from elsewhere",
        ),
        (
            inline,
            json!({"agent": {"scout": {"prompt": "{file:./prompts/scout.txt}"}}}).to_string(),
            "from elsewhere",
        ),
        (
            inline,
            json!({"agent": {"scout": {"prompt": "Look.", "model": "{env:MODEL}"}}}).to_string(),
            "{env:",
        ),
        (
            inline,
            json!({"agent": {"build": {"model": "a/b"}}}).to_string(),
            "no prompt",
        ),
        (
            ".opencode/mode/scout.md",
            scout("model: a/b", "Look."),
            "primary",
        ),
        (
            ".opencode/agents/scout.md",
            scout("prompt: Other words.", "Look."),
            "its `prompt`",
        ),
        (
            SCOUT,
            scout("tools: Read, Bash(git diff:*)", "Look."),
            "limit-ignored",
        ),
        (
            ".cursor/agents/scout.md",
            "---\ndescription: >\n  Finds things.\n---\nLook.\n".to_owned(),
            "line 3",
        ),
        (
            ".github/agents/team/scout.md",
            scout("tools: [read]", "See [this](../a.md)."),
            "relative",
        ),
        (
            ".github/agents/scout.agent.md",
            "---\ntools: [read]\n---\nLook.\n".to_owned(),
            "must have a description",
        ),
    ] {
        let prompts = [
            ".kiro/agents/prompts/scout.txt",
            ".kiro/agents/scout.md",
            "prompts/scout.txt",
        ];
        let files: Vec<_> = prompts
            .map(|path| (path, "Look around.\n"))
            .into_iter()
            .chain([(path, &*text)])
            .collect();
        let (repo, ran) = imported(&files);
        ran.exits(1).says("left alone").says(reason);
        assert_eq!(repo.git(&["status", "--porcelain"]).stdout, "", "{text}");
    }
}

#[test]
fn words_and_scopes_stay_and_no_tool_is_added() {
    for (tools, body) in [
        ("Read, Agent(helper)", "Look."),
        ("Read, Bash", "Save the report to `out/report.md`."),
        (
            "Read, Grep",
            "Find the markers:\n\n```bash\ngrep -rn TODO src\n```",
        ),
        ("Read", "You are an elite Rust reviewer."),
        (
            "Read",
            "You are a beginner who has never used a terminal. Read the guide and say where you get stuck.",
        ),
    ] {
        let (repo, ran) = imported(&[(
            SCOUT,
            &scout(&format!("# Ask first.\ntools: {tools}"), body),
        )]);
        ran.exits(0);
        let compiled = repo.read(SCOUT);
        let listed = compiled
            .lines()
            .find_map(|line| line.strip_prefix("tools: "))
            .unwrap();
        assert_eq!(listed.replace(['"', '[', ']'], ""), tools);
        assert!(
            compiled.contains(&format!("\n{body}\n\n## Checkpoint")),
            "{compiled}"
        );
        assert!(repo.read(".personas/scout.md").contains("# Ask first."));
        assert!(repo.has(".kiro"));
    }
}

#[test]
fn twins_keep_their_own_scopes() {
    let open = ".opencode/agents/scout.md";
    let rules = "permission:\n  bash: {\"*\": deny, \"git diff *\": allow}\n  edit: deny";
    let (repo, ran) = imported(&[
        (open, &scout(rules, "Look.")),
        (SCOUT, &scout("tools: Read, Bash", "Look.")),
    ]);
    ran.exits(0);
    let kept = "permission:\n  bash:\n    \"*\": deny\n    \"git diff *\": allow\n  edit: deny\n";
    assert!(repo.read(open).contains(kept), "{}", repo.read(open));
    assert!(repo.read(SCOUT).contains("tools: Read, Bash\n"));

    let (kiro, tools) = (
        ".kiro/agents/scout.json",
        ["read", "shell", "@tracker/get_issue"],
    );
    let (repo, ran) = imported(&[
        (kiro, &kiro_scout("Look.", &tools)),
        (SCOUT, &scout("tools: Read, mcp__tracker", "Look.")),
    ]);
    ran.exits(0);
    assert_eq!(
        serde_json::from_str::<Value>(&repo.read(kiro)).unwrap()["tools"],
        json!(tools)
    );
    assert!(repo.read(SCOUT).contains("tools: Read, mcp__tracker\n"));

    // One named tool of one server does not become every server elsewhere.
    let (repo, _) = imported(&[(kiro, &kiro_scout("Look.", &tools))]);
    assert_eq!(capabilities(&repo, "gemini_cli"), json!(["read", "shell"]));
}

#[test]
fn each_agent_still_answers_to_its_own_name() {
    let copilot =
        |keys: &str, body: &str| format!("---\ndescription: Helps.\n{keys}\n---\n{body}\n");
    let (repo, ran) = imported(&[
        (
            ".github/agents/Code Reviewer.agent.md",
            &copilot("tools: [read]", "Review."),
        ),
        (
            ".github/agents/planner.agent.md",
            &copilot(
                "tools: [read]\nhandoffs: [{label: Go, agent: Code Reviewer}]",
                "Plan.",
            ),
        ),
        (
            ".github/agents/C# Expert.agent.md",
            &copilot("name: C# Expert\ntools: [read, edit]", "Know C#."),
        ),
        (
            ".github/agents/C++ Expert.agent.md",
            &copilot("name: C++ Expert\ntools: [read]", "Know C++."),
        ),
    ]);
    ran.exits(1).says("has taken the slug `c-expert`");
    for (file, kept) in [
        (
            "code-reviewer",
            ["name: Code Reviewer", "[\"read\"]", "Review."],
        ),
        (
            "planner",
            ["agent: \"Code Reviewer\"", "[\"read\"]", "Plan."],
        ),
        (
            "c-expert",
            ["name: C# Expert", "[\"read\", \"edit\"]", "Know C#."],
        ),
        ("C++ Expert", ["name: C++ Expert", "[read]", "Know C++."]),
    ] {
        let text = repo.read(&format!(".github/agents/{file}.agent.md"));
        assert!(kept.iter().all(|part| text.contains(part)), "{text}");
    }
}

#[test]
fn a_file_that_was_compiled_before_gets_no_second_checkpoint() {
    let (repo, _) = imported(&[(SCOUT, &scout("tools: Read", "Look."))]);
    repo.remove(".personas/.lock/scout.json")
        .append(SCOUT, "Then report.");
    repo.run(&["import", "--force", SCOUT])
        .exits(0)
        .says("saved .personas/scout.md");
    repo.run(&["sync"]).exits(0);
    assert!(
        repo.read(SCOUT)
            .contains("Look.\n\nThen report.\n\n## Checkpoint")
    );
    assert_eq!(repo.read(SCOUT).matches("## Checkpoint").count(), 1);
}

#[cfg(unix)]
#[test]
fn a_killed_import_is_finished_by_the_next_and_leaves_nothing_behind() {
    // One block lets the role through and not the record of its three files; none lets neither.
    for blocks in [0, 1] {
        let repo = Repo::new();
        for (path, tools) in [
            (SCOUT, "Read"),
            (".gemini/agents/scout.md", "[glob]"),
            (".github/agents/scout.agent.md", "[read]"),
        ] {
            repo.write(path, agent("scout", tools));
        }
        let killed = Ran::of(repo.command("sh").args([
            "-c",
            &format!("ulimit -c 0; ulimit -f {blocks}; persona-audit import"),
        ]));
        assert_ne!(killed.status, 0);
        assert_eq!(repo.has(".personas/scout.md"), blocks == 1);
        repo.run(&["import"]).exits(0).says("1 role");
        repo.run(&["sync"]).exits(0);
        assert_eq!(repo.staged_problems(), NONE);
        assert!(!repo.git(&["ls-files"]).stdout.contains(".tmp"));
    }
}

#[test]
fn tables_in_toml_and_an_inline_agent_are_imported_and_a_second_run_changes_nothing() {
    let codex = "# Ask first.\nname = 'scout'\ndescription = 'Finds.'\ndeveloper_instructions = 'Look.'\n\
                 [mcp_servers.docs]\ncommand = 'docs'\n[mcp_servers.tracker]\ncommand = 'tracker'\n";
    let inline = json!({"agent": {"guide": {"description": "Guides.", "prompt": "Explain."}}});
    let (repo, ran) = imported(&[
        (".codex/agents/old.toml", codex),
        ("opencode.json", &inline.to_string()),
    ]);
    ran.exits(0).says("2 roles");
    assert!(repo.read(".codex/agents/scout.toml").contains("tracker"));
    assert!(repo.read(".personas/scout.md").contains("# Ask first."));
    repo.commit();
    repo.run(&["import"]).exits(0);
    assert_eq!(repo.git(&["status", "--porcelain"]).stdout, "");
}

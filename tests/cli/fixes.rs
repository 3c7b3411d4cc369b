//! `check --fix`.

use crate::support::{AGENT, ROLE, Repo, agent, role};
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};
use serde_json::Value;

/// A folder, an ending, lines of front matter, and what they are to become.
type Fault = (&'static str, &'static str, &'static str, &'static str);

const FAULTS: &[Fault] = &[
    (
        ".claude",
        "md",
        "allowed-tools:  Read, Grep # enough",
        "tools:  Read, Grep # enough",
    ),
    (".claude", "md", "'Tools':\n  - Read", "'tools':\n  - Read"),
    (
        ".claude",
        "md",
        "disallowed_tools: [Bash]",
        "disallowedTools: [Bash]",
    ),
    (
        ".claude",
        "md",
        "disallowedTools: 'bash, Web*'",
        "disallowedTools: 'Bash, WebFetch, WebSearch'",
    ),
    (
        ".claude",
        "md",
        "disallowedTools: [run_shell_command]",
        "disallowedTools: [Bash]",
    ),
    (
        ".claude",
        "md",
        "tools: Read\nmax_turns: 3",
        "tools: Read\nmaxTurns: 3",
    ),
    (
        ".claude",
        "md",
        "readonly: true # é",
        "readonly: true # é\ndisallowedTools: Write, Edit, NotebookEdit, Bash",
    ),
    (
        ".claude",
        "md",
        "color: a --- b\ntools: Read",
        "color: \"a \\u002d-- b\"\ntools: Read",
    ),
    (
        ".claude",
        "md",
        "tools: Read\ncolor: bl\u{202e}u\u{200b}e",
        "tools: Read\ncolor: blue",
    ),
    (
        ".cursor",
        "md",
        "readonly: true # for good",
        "# for good\nreadonly: true",
    ),
    (".cursor", "md", "readonly: yes", "readonly: true"),
    (
        ".cursor",
        "md",
        "tools: Read",
        "tools: Read\nreadonly: true",
    ),
    (
        ".github",
        "agent.md",
        "allowed-tools: [read]",
        "tools: [read]",
    ),
    (
        ".github",
        "agent.md",
        "readonly: true",
        "readonly: true\ntools: [\"read\", \"search\", \"web\", \"agent\"]",
    ),
    (
        ".opencode",
        "md",
        "readonly: true",
        "readonly: true\npermission:\n  edit: deny\n  bash: deny",
    ),
    (
        ".opencode",
        "md",
        "allowed-tools: Read, Edit, Bash, WebFetch, Task",
        "allowed-tools: Read, Edit, Bash, WebFetch, Task\npermission:\n  \"*_*\": deny",
    ),
    (
        ".opencode",
        "md",
        "permission:\n  *: deny",
        "permission:\n  \"*\": deny",
    ),
    (
        ".kiro",
        "md",
        "tools: ['*']\nexcludedTools: [Bash]",
        "tools: ['*']\nexcludedTools: [shell]",
    ),
    // Deleting these characters would hand over a shell, so nothing is to change.
    (
        ".claude",
        "md",
        "tools: Read, Ba\u{200b}sh",
        "tools: Read, Ba\u{200b}sh",
    ),
];

#[derive(Clone, Debug)]
struct Sample {
    fault: Fault,
    line_end: &'static str,
    has_mark: bool,
    comment: &'static str,
    body: &'static str,
}

impl Sample {
    fn path(&self, number: usize) -> String {
        format!("{}/agents/a{number}.{}", self.fault.0, self.fault.1)
    }

    fn text(&self, number: usize, lines: &str) -> String {
        let Self { comment, body, .. } = self;
        let mark = if self.has_mark { "\u{feff}" } else { "" };
        let header = format!(
            "{mark}---\n{comment}name: a{number}\ndescription: Reviews a diff.\n{lines}\n---\n"
        );
        header.replace('\n', self.line_end) + body
    }
}

fn samples() -> impl Strategy<Value = Vec<Sample>> {
    let styles = (
        select(&["\n", "\r\n"][..]),
        any::<bool>(),
        select(&["", "# 😀 kept\n", "\n# a\n\n"][..]),
        select(&["Review it.", "Review\r\nit.\n\n", "Revise 👩‍💻 à mão.  \r\n"][..]),
    );
    vec(styles, FAULTS.len()).prop_map(|styles| {
        let sample = |(fault, (line_end, has_mark, comment, body)): (&Fault, _)| Sample {
            fault: *fault,
            line_end,
            has_mark,
            comment,
            body,
        };
        FAULTS.iter().zip(styles).map(sample).collect()
    })
}

#[track_caller]
fn assert_nothing_rose(repo: &Repo) {
    let diff = repo.run(&["diff", "--format", "json"]).exits(0).json();
    for change in diff["changes"].as_array().unwrap() {
        assert_eq!(change["direction"], "narrower", "{change}");
    }
}

/// How far each actor may go with a request: 0 for denied.
fn answers(repo: &Repo, request: [&str; 2]) -> Vec<(String, usize)> {
    let said = repo
        .run(&[
            "can", request[0], request[1], "--as", "*", "--format", "json",
        ])
        .json();
    let rank = |it: &Value| {
        ["denied", "asked", "allowed", "unknown"]
            .iter()
            .position(|name| it["answer"] == *name)
            .unwrap()
    };
    let answers = said["answers"].as_array().unwrap().iter();
    answers
        .map(|it| (format!("{} {}", it["harness"], it["actor"]), rank(it)))
        .collect()
}

#[test]
fn a_fix_raises_no_answer_settles_its_finding_and_leaves_every_other_byte() {
    let config = Config {
        cases: 4,
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let requests = select(
        &[
            ["run", "rm -r src"],
            ["write", "src/a.rs"],
            ["read", ".env"],
            ["fetch", "https://example.com/"],
        ][..],
    );
    let outcome = runner.run(&(samples(), requests), |(samples, request)| {
        let repo = Repo::new();
        for (number, sample) in samples.iter().enumerate() {
            repo.write(&sample.path(number), sample.text(number, sample.fault.2));
        }
        repo.commit();
        let before = answers(&repo, request);
        let ran = repo.run(&["check", "--fix", "--format", "json"]);
        let left = ran.json()["findings"].as_array().unwrap().clone();
        for (number, sample) in samples.iter().enumerate() {
            let path = sample.path(number);
            assert_eq!(
                repo.read(&path),
                sample.text(number, sample.fault.3),
                "{path}: {}",
                ran.stderr
            );
            let is_withheld = sample.fault.2 == sample.fault.3;
            let has_error = left
                .iter()
                .any(|it| it["path"] == path && it["severity"] == "error");
            assert_eq!(has_error, is_withheld, "{path}");
            assert_eq!(
                ran.stderr.contains(&format!("fixed {path}")),
                !is_withheld,
                "{}",
                ran.stderr
            );
        }
        assert_nothing_rose(&repo);
        let after = answers(&repo, request);
        assert_eq!(before.len(), after.len());
        for (before, after) in before.iter().zip(&after) {
            assert!(
                before.0 == after.0 && after.1 <= before.1,
                "{before:?} became {after:?}"
            );
        }
        assert_eq!(repo.run(&["check", "--fix", "--dry-run"]).stdout, "");
        repo.git(&["diff", "--cached", "--exit-code"]).exits(0);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_finding_names_its_fix_and_a_dry_run_only_shows_it() {
    let repo = Repo::new();
    let broken = agent("reviewer", "Read").replace("tools:", "allowed-tools:");
    repo.write(AGENT, &broken);
    repo.run(&["check"])
        .exits(1)
        .says("`persona-audit check --fix` can call the key `tools`");
    assert_eq!(
        repo.findings(&[])[0]["fix"]["title"],
        "call the key `tools`"
    );
    repo.run(&["check", "--fix", "--dry-run"])
        .exits(1)
        .says("-allowed-tools: Read\n+tools: Read\n")
        .says("would fix 1 finding in 1 file");
    assert_eq!(repo.read(AGENT), broken);
    repo.run(&["check", "--fix", "--staged"]).exits(2);
    repo.write("persona-audit.yaml", "rules: {limit-ignored: off}\n");
    repo.run(&["check", "--fix"]).says("nothing to fix");
    repo.remove("persona-audit.yaml")
        .run(&["check", "--fix"])
        .exits(0);
}

#[test]
fn broken_front_matter_is_mended() {
    let repo = Repo::folder();
    let (gemini, copilot) = (".gemini/agents/a.md", ".github/agents/b.agent.md");
    repo.write(
        gemini,
        "---\nname: a\ndescription: Use when: \"asked\"\ntools: [read_file]\n---\nReview.\n",
    )
    .write(
        copilot,
        "\n\n---\ndescription: Reviews.\ntools: [read]\n---\nReview.\n",
    );
    repo.run(&["check", "--fix"]).exits(0);
    assert!(
        repo.read(gemini)
            .contains("description: \"Use when: \\\"asked\\\"\"\n")
    );
    assert!(repo.read(copilot).starts_with("---\n"));
    assert_eq!(repo.problems(&[]), [""; 0]);

    // The first cause is mended even where a second then comes to light.
    repo.write(
        gemini,
        "---\nname: A B\ndescription: Use when: asked\n---\nReview.\n",
    );
    repo.run(&["check", "--fix"])
        .says("fixed 1 finding")
        .says("its `name` is not a slug");
}

#[test]
fn a_file_keeps_its_encoding() {
    let repo = Repo::folder();
    let encoded = |body: &str| -> Vec<u8> {
        let text = format!("\u{feff}{}", role("targets: [gemini_cli]\n", body));
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    };
    repo.write(ROLE, encoded("Re\u{200b}view it."))
        .run(&["check", "--fix"]);
    assert_eq!(
        std::fs::read(repo.root.join(ROLE)).unwrap(),
        encoded("Review it.")
    );
}

#[test]
fn a_role_is_synced_only_if_that_widens_nothing() {
    let repo = Repo::new();
    let tester = ".personas/tester.md";
    let keys = "targets: [claude_code, roo_code]\nallowed_capabilities: [read]\n";
    repo.write(ROLE, role(keys, "Review it."))
        .write(tester, role(keys, "Test it."));
    repo.run(&["sync"]).exits(0);
    repo.commit();
    repo.append(ROLE, "Be b\u{200b}rief.")
        .replace(tester, "[read]", "[read, shell]");

    let patch = repo
        .run(&["check", "--fix", "--dry-run"])
        .says("+++ b/.claude/agents/reviewer.md")
        .says("-Be b\\u{200b}rief.");
    assert!(!patch.stdout.contains("agents/tester.md") && !repo.read(AGENT).contains("brief."));
    repo.run(&["check", "--fix"])
        .exits(1)
        .says("because it would let agent:tester run");
    assert!(repo.read(AGENT).contains("Be brief.") && repo.read(".roomodes").contains("Be brief."));
    assert!(!repo.read(".claude/agents/tester.md").contains("Bash"));
    let stale = repo
        .findings(&[])
        .into_iter()
        .filter(|it| it["severity"] == "error");
    assert!(
        stale
            .map(|it| it["agent"].clone())
            .all(|agent| agent == "tester")
    );
}

#[cfg(unix)]
#[test]
fn a_file_behind_a_link_is_fixed_once_and_the_link_stays() {
    let repo = Repo::new();
    repo.write(
        "shared/reviewer.md",
        agent("reviewer", "Read").replace("tools:", "Tools:"),
    )
    .write(".claude/agents/README.md", "");
    std::os::unix::fs::symlink("../../shared/reviewer.md", repo.root.join(AGENT)).unwrap();
    repo.run(&["check", "--fix"]).exits(0);
    assert!(repo.root.join(AGENT).is_symlink());
    assert_eq!(repo.read("shared/reviewer.md"), agent("reviewer", "Read"));
}

#[test]
fn a_policys_missing_limits_are_added_in_every_harness() {
    let repo = Repo::new();
    let (claude, codex, opencode) = (
        ".claude/settings.json",
        ".codex/config.toml",
        "opencode.jsonc",
    );
    repo.write("persona-audit.yaml", "targets: [claude_code, codex, cursor, gemini_cli, opencode, roo_code, vscode_copilot]\ncore: {must_deny: ['read .env'], must_ask: ['run git push*']}\n")
        .write(claude, "{\r\n\t\"permissions\": {\r\n\t\t\"allow\": [\"Bash(git push *)\"],\n\t\t\"deny\": [\r\n\t\t\t\"WebSearch\"\r\n\t\t]\r\n\t}\r\n}")
        .write(codex, "model = 'm'   # ours\n\n# Later.\n[features]\nmulti_agent = false\n")
        .write(opencode, "{\n  // Ours.\n  \"permission\": {\"bash\": \"allow\"}, // Last.\n}\n")
        .write(".opencode/agents/a.md", "---\ndescription: A.\npermission:\n  bash: allow # always\n---\nWork.\n")
        .write(".kiro/agents/b.json", r#"{"name": "b", "description": "B.", "prompt": "Work.", "tools": ["read"], "allowedTools": ["read"]}"#)
        .commit();
    let breaches = || {
        repo.findings(&[])
            .into_iter()
            .filter(|it| it["rule"] == "core-exceeded")
            .count()
    };
    assert!(breaches() >= 8);
    let ran = repo.run(&["check", "--fix"]);
    assert_eq!(breaches(), 0, "{}", ran.stderr);
    assert_nothing_rose(&repo);
    repo.run(&["check", "--fix"]).says("nothing to fix");
    for (path, kept) in [
        (
            claude,
            "[\"Bash(git push *)\"],\n\t\t\"deny\": [\r\n\t\t\t\"WebSearch\",\r\n\t\t\t\"Read(",
        ),
        (codex, "model = 'm'   # ours\n"),
        (codex, "\n# Later.\n[features]\nmulti_agent = false\n"),
        (opencode, "  // Ours.\n"),
        (opencode, "// Last.\n"),
        (".opencode/agents/a.md", "# always\n"),
    ] {
        assert!(repo.read(path).contains(kept), "{}", repo.read(path));
    }
}

#[test]
fn a_deny_that_never_matches_is_respelt() {
    let repo = Repo::new();
    let settings =
        |denies: &str| format!("{{\"permissions\": {{\"deny\": [\r\n  {denies}\r\n]}}}}\r\n");
    repo.write(
        ".claude/settings.json",
        settings(r#""Write(.env)", "bash(rm *)", "Read(*.{pem,key})""#),
    )
    .commit();
    repo.run(&["check", "--fix"]).exits(0);
    assert_eq!(
        repo.read(".claude/settings.json"),
        settings(
            r#""Edit(.env)", "Bash(rm *)", "Read(*.{pem,key})", "Read(*.pem)", "Read(*.key)""#
        )
    );
    assert_nothing_rose(&repo);
}

#[test]
fn a_credential_becomes_the_harnesss_variable_and_is_never_shown() {
    let repo = Repo::new();
    let [one, two] = ["a1B2c3D4", "e5F6g7H8"].map(|part| format!("ghp_{}", part.repeat(4)));
    let files = [
        (
            ".mcp.json",
            r#"{"mcpServers": {"hub": {"command": "hub", "env": {"HUB_TOKEN": "@"}}}}"#,
            "${HUB_TOKEN}",
        ),
        (
            ".cursor/mcp.json",
            r#"{"mcpServers": {"hub": {"command": "hub", "args": ["--token", "@"], "env": {"T": "@"}}}}"#,
            "${env:MCP_HUB_ARGS}",
        ),
        (
            "opencode.json",
            r#"{"mcp": {"a-b": {"type": "remote", "url": "https://mcp.example.com", "headers": {"Authorization": "Bearer @"}}}}"#,
            "{env:MCP_A_B_HEADERS_AUTHORIZATION}",
        ),
        // Nothing fills in a variable here.
        (
            ".claude/settings.json",
            r#"{"env": {"HUB_TOKEN": "@"}}"#,
            &one,
        ),
    ];
    for (path, text, _) in files {
        repo.write(path, text.replace('@', &one));
    }
    let shared_name = r#"{"servers": {"a": {"command": "a", "env": {"KEY": "ONE"}}, "b": {"command": "b", "env": {"KEY": "TWO"}}}}"#;
    repo.write(
        ".vscode/mcp.json",
        shared_name.replace("ONE", &one).replace("TWO", &two),
    );
    for arguments in [
        &["check", "--fix", "--dry-run"][..],
        &["check", "--fix", "--format", "json"],
    ] {
        let ran = repo.run(arguments).exits(1).says("revoke the credential");
        assert!(!(ran.stdout + &ran.stderr).contains("a1B2c3D4"));
    }
    for (path, text, variable) in files {
        assert_eq!(repo.read(path), text.replace('@', variable));
    }
    assert_eq!(
        repo.read(".vscode/mcp.json"),
        shared_name
            .replace("ONE", "${env:MCP_A_ENV_KEY}")
            .replace("TWO", "${env:MCP_B_ENV_KEY}")
    );
    let saved = std::fs::read_dir(repo.root.join(".git/persona-audit/saved"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    assert!(
        std::fs::read_to_string(saved.path().join(".mcp.json.orig"))
            .unwrap()
            .contains(&one)
    );
}

#[test]
fn hidden_characters_go_from_skills_and_instructions_but_revive_no_command() {
    let repo = Repo::new();
    let (skill, hooks) = (".claude/skills/ship/SKILL.md", ".claude/settings.json");
    let hook = "{\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"ma\u{200b}ke\"}]}]}}";
    repo.write(
        skill,
        "---\nname: ship\ndescription: Ships.\n---\nSh\u{200b}ip.\n",
    )
    .write("CLAUDE.md", "@docs/a.md\n")
    .write("docs/a.md", "Be\u{202e} brief.\n")
    .write(hooks, hook);
    repo.run(&["check", "--fix"])
        .exits(1)
        .says("withheld .claude/settings.json");
    assert!(repo.read(skill).ends_with("Ship.\n"));
    assert_eq!(
        [repo.read("docs/a.md"), repo.read(hooks)],
        ["Be brief.\n", hook]
    );
}

#[test]
fn paths_narrow_what_is_fixed_and_not_what_is_proved() {
    let repo = Repo::new();
    let other = ".claude/agents/other.md";
    let misspelt = |name| agent(name, "Read").replace("tools:", "Tools:");
    repo.write(AGENT, misspelt("reviewer"))
        .write(other, misspelt("other"));
    repo.run(&["check", "--fix", AGENT]).exits(0);
    assert_eq!(
        [repo.read(AGENT), repo.read(other)],
        [agent("reviewer", "Read"), misspelt("other")]
    );

    // Under its mended name, the agent would no longer hold the session in.
    let hidden = agent("reviewer", "Read").replace("name: re", "name: re\u{200b}");
    repo.write(".claude/settings.json", "{\"agent\": \"re\u{200b}viewer\"}")
        .write(AGENT, hidden);
    repo.run(&["check", "--fix", AGENT]).says("withheld");
    assert!(repo.read(AGENT).contains('\u{200b}'));
}

//! Hand-written files, read as each harness reads them.

use crate::support::{AGENT, Repo, agent};

/// What `harness` grants, as letters for read, write, shell, network, delegate and mcp; `-` if not loaded.
fn granted(repo: &Repo, path: &str, harness: &str) -> String {
    let rows = repo
        .run(&["permissions", "--format", "json"])
        .exits(0)
        .json();
    let row = rows["agents"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["path"] == path && row["harness"] == harness && row["loaded"] == true);
    row.map_or("-".to_owned(), |row| {
        row["capabilities"]
            .as_array()
            .unwrap()
            .iter()
            .map(|name| &name.as_str().unwrap()[..1])
            .collect()
    })
}

/// Each case is the file's keys (or, after `=`, all of it), what is granted, and the errors and warnings.
#[track_caller]
fn cases(harness: &str, path: &str, cases: &[(&str, &str, &str)]) {
    let repo = Repo::folder();
    for (keys, grants, rules) in cases {
        let text = keys.strip_prefix('=').map_or_else(
            || format!("---\nname: qa\ndescription: Checks work.\n{keys}\n---\nBe brief.\n"),
            str::to_owned,
        );
        repo.write(path, &text);
        assert_eq!(
            (
                granted(&repo, path, harness).as_str(),
                repo.problems(&[]).join(" ").as_str()
            ),
            (*grants, *rules),
            "{text}"
        );
    }
}

#[test]
fn claude_code() {
    cases(
        "claude_code",
        ".claude/agents/team/qa.md",
        &[
            ("tools: Read, Grep", "r", ""),
            ("tools: Read, Grep, FutureTool", "r", ""),
            ("tools:\n\t- Read\n\t- Monitor", "rs", ""),
            ("tools: []", "", ""),
            ("model: haiku", "rwsndm", "implicit-all-tools"),
            ("tools: *", "rwsndm", ""),
            (
                "disallowedTools: Write, Edit, NotebookEdit, Bash(rm:*), Task, mcp__*",
                "rn",
                "",
            ),
            ("disallowedTools: bash", "rwsndm", "limit-ignored"),
            ("tools: Read, Bash(git log:*)", "rs", "limit-ignored"),
            ("readonly: true", "rwsndm", "limit-ignored"),
            ("readonly: true\ntools: Read", "r", ""),
            ("max_turns: 3\ntools: Read", "r", "limit-ignored"),
            ("# --- limits\ntools: Read", "rwsndm", "limit-ignored"),
            ("tools: Read\ntools: Read, Edit", "rw", "limit-ignored"),
            (
                "tools: Read\nmcpServers:\n  - db: {command: serve}",
                "rm",
                "",
            ),
            (
                "tools: Read\nhooks:\n  Stop:\n    - hooks: [{type: command, command: make}]",
                "r",
                "",
            ),
            (
                "tools: Read\npermissionMode: bypassPermissions",
                "r",
                "approval-bypass",
            ),
            ("tools: read", "-", "not-loaded"),
            (
                "=---\nname: qa\ndescription: Use when: asked\ntools: [Read, Edit]\n---\n",
                "rw",
                "",
            ),
            (
                "=---\nname: qa\ndescription: Use when: asked\n  twice\ntools: Read\n---\n",
                "-",
                "not-loaded",
            ),
            (
                "=\n---\nname: qa\ndescription: Checks.\ntools: Read\n---\n",
                "-",
                "not-loaded",
            ),
            ("=Notes on the team's agents.\n", "-", ""),
        ],
    );
}

#[test]
fn other_harnesses_read_claude_codes_folder() {
    let repo = Repo::folder();
    repo.write(AGENT, agent("reviewer", "Read, Grep"));
    assert_eq!(
        ["claude_code", "vscode_copilot", "cursor"].map(|harness| granted(&repo, AGENT, harness)),
        ["r", "r", "rwsndm"]
    );
    assert_eq!(
        repo.findings(&[])
            .iter()
            .map(|finding| (finding["rule"].as_str(), finding["harness"].as_str()))
            .collect::<Vec<_>>(),
        [(Some("unenforced-limit"), Some("cursor"))]
    );
}

#[test]
fn copilot() {
    cases(
        "vscode_copilot",
        ".github/agents/qa.agent.md",
        &[
            (
                "tools: [read, search/codebase, vscode/askQuestions, execute/testFailure]",
                "r",
                "",
            ),
            (
                "tools: [edit/createFile, runTasks, web/fetch, tracker/*]",
                "wsnm",
                "",
            ),
            ("tools: Read, Write", "rw", ""),
            ("tools: [read]\ntools: [execute]", "r", ""),
            ("tools: {read: true}", "rwsndm", "limit-ignored"),
            ("disallowedTools: Bash", "rwsndm", "limit-ignored"),
            (
                "=```chatagent\n---\ndescription: Checks.\ntools: [read]\n---\nBe brief.\n```\n",
                "rwsndm",
                "limit-ignored",
            ),
            (
                "=---\ndescription: Checks.\ntools: [read]\n---\n",
                "rwsndm",
                "limit-ignored",
            ),
            (
                "=---\ndescription: Checks.\nFor example\ntools: [read]\n---\nBe brief.\n",
                "rwsndm",
                "limit-ignored",
            ),
            ("=Be brief.\n", "rwsndm", "implicit-all-tools"),
        ],
    );
}

#[test]
fn cursor() {
    cases(
        "cursor",
        ".cursor/agents/qa.mdc",
        &[
            ("ReadOnly: TRUE", "rnd", ""),
            ("readonly: false", "rwsndm", ""),
            ("model: fast", "rwsndm", "implicit-all-tools"),
            ("readonly: true # note", "rwsndm", "limit-ignored"),
            ("readonly: yes", "rwsndm", "limit-ignored"),
            (
                "readonly: true\nextra:\n  readonly: false",
                "rwsndm",
                "limit-ignored",
            ),
            ("tools: Read, Grep", "rwsndm", "limit-ignored"),
            ("=---\nreadonly: true\n---\n", "-", "not-loaded"),
        ],
    );
}

#[test]
fn codex() {
    let file = |keys: &str| {
        format!(
            "=name = \"qa\"\ndescription = \"Checks.\"\ndeveloper_instructions = \"Be brief.\"\n{keys}\n"
        )
    };
    cases(
        "codex",
        ".codex/agents/qa.toml",
        &[
            (&file("sandbox_mode = \"read-only\""), "rwsndm", ""),
            (&file("[features]\nshell_tool = false"), "wndm", ""),
            (
                &file("model_reasoning_effort = \"low\""),
                "rwsndm",
                "implicit-all-tools",
            ),
            (
                &file("sandbox_mode = \"danger-full-access\""),
                "rwsndm",
                "approval-bypass",
            ),
            (&file("max_turns = 3"), "-", "not-loaded"),
            (&file("name = \"twice\""), "-", "not-loaded"),
        ],
    );
}

#[test]
fn gemini_cli() {
    cases(
        "gemini_cli",
        ".gemini/agents/qa.md",
        &[
            (
                "tools: [read_file, replace, invoke_agent, mcp_db_query]",
                "rwm",
                "",
            ),
            ("tools: []\nmcp_servers: {db: {command: serve}}", "m", ""),
            ("temperature: 0.2", "rwsnm", "implicit-all-tools"),
            ("tools: [Read]", "-", "not-loaded"),
            ("tools: [glob]\nmetadata: x", "-", "not-loaded"),
            (
                "=---\nname: qa\ndescription: Checks.\ntools: [glob]\n--- \nBe brief.\n",
                "-",
                "not-loaded",
            ),
        ],
    );
    Repo::folder()
        .write(".gemini/agents/qa.md", agent("qa", "[glob]\nmetadata: x"))
        .run(&["check"])
        .says("`metadata`")
        .says("qa.md:5:1");
}

#[test]
fn opencode() {
    cases(
        "opencode",
        ".opencode/agents/qa.md",
        &[
            ("permission: {'*': deny, grep: allow, db_*: ask}", "rm", ""),
            (
                "mode: subagent\ntools: {write: false, bash: false}",
                "rnm",
                "",
            ),
            (
                "mode: primary\npermission: {edit: deny, bash: deny}",
                "rndm",
                "delegation-widens",
            ),
            (
                "mode: primary\npermission: {edit: deny, bash: deny, task: {'*': deny, scout: allow}}",
                "rndm",
                "",
            ),
            (
                "permission: {bash: deny, '*': ask}",
                "rwsndm",
                "limit-ignored",
            ),
            ("permission: {write: deny}", "rwsndm", "limit-ignored"),
            ("permissions: {bash: deny}", "rwsndm", "limit-ignored"),
            ("tools: {read: true}", "rwsndm", "limit-ignored"),
            ("permission:\n  *: deny", "rwsndm", "limit-ignored"),
            ("permission: allow", "rwsndm", "approval-bypass"),
            (
                "=\n---\npermission:\n  bash: deny\n---\nBe brief.\n",
                "rwsndm",
                "limit-ignored",
            ),
            ("color: blue", "-", "not-loaded"),
            ("disable: true", "-", ""),
        ],
    );
}

#[test]
fn roo_code() {
    let file = |groups: &str| {
        format!(
            "=customModes:\n  - slug: qa\n    name: QA\n    roleDefinition: Be brief.\n    groups: {groups}\n"
        )
    };
    cases(
        "roo_code",
        ".roomodes",
        &[
            (&file("[read, browser]"), "rd", ""),
            (&file("[[edit, {fileRegex: docs}], mcp]"), "wdm", ""),
            (&file("[[edit, {fileregex: docs}]]"), "wd", "limit-ignored"),
            (&file("[“read”, com\u{200b}mand]"), "rsd", "hidden-text"),
            (&file("[read, read]"), "-", "not-loaded"),
        ],
    );
}

#[test]
fn kiro() {
    cases(
        "kiro",
        ".kiro/agents/qa.json",
        &[
            (r#"={"tools": ["fs_read", "code", "@git"]}"#, "rwm", ""),
            (r#"={"allowedTools": ["shell"]}"#, "", ""),
            (
                r#"={"tools": ["shell"], "allowedTools": ["execute_*"]}"#,
                "s",
                "approval-bypass",
            ),
            (
                r#"={"tools": ["@builtin"], "excludedTools": ["web", "subagent"]}"#,
                "rws",
                "",
            ),
            (
                r#"={"tools": ["read"], "hooks": {"agentSpawn": [{"command": "make"}]}}"#,
                "r",
                "",
            ),
            (r#"={"tools": ["read"],}"#, "-", "not-loaded"),
        ],
    );
}

#[test]
fn settings_that_approve_wholesale_and_those_that_do_not() {
    for (path, text, rules) in [
        (
            ".claude/settings.json",
            r#"{"permissions": {"allow": ["Bash(python3:*)"]}}"#,
            "approval-bypass",
        ),
        (
            ".claude/settings.json",
            r#"{"permissions": {"allow": ["Bash(python3 -m pytest:*)", "Write(**)", "Read", "WebSearch"]}}"#,
            "",
        ),
        (
            ".claude/settings.json",
            r#"{"permissions": {"allow": ["Bash"], "deny": ["Bash"]}}"#,
            "",
        ),
        (
            ".claude/settings.json",
            "{// none\n\"permissions\": {\"deny\": [\"Bash\"]}}",
            "limit-ignored",
        ),
        (
            "app/.claude/settings.local.json",
            r#"{"permissions": {"defaultMode": "acceptEdits"}}"#,
            "approval-bypass personal-settings",
        ),
        (
            ".codex/config.toml",
            "sandbox_mode = \"danger-full-access\"",
            "approval-bypass",
        ),
        (".codex/config.toml", "approval_policy = \"never\"", ""),
        (
            ".cursor/sandbox.json",
            r#"{"type": "insecure_none"}"#,
            "approval-bypass",
        ),
        (
            ".cursor/cli.json",
            r#"{"permissions": {"allow": ["Shell(*)"]}}"#,
            "approval-bypass",
        ),
        (
            ".cursor/cli.json",
            r#"{"permissions": {"allow": ["Shell(ls)"]}}"#,
            "",
        ),
        (
            ".vscode/settings.json",
            r#"{"chat.tools.terminal.autoApprove": {"/.*/": true}}"#,
            "approval-bypass",
        ),
        (
            ".vscode/settings.json",
            r#"{"roo-cline.allowedCommands": ["*"],}"#,
            "approval-bypass",
        ),
        (
            ".vscode/settings.json",
            r#"{"editor.tabSize": 4 "files.eol": "\n"}"#,
            "",
        ),
        (
            ".gemini/settings.json",
            r#"{"tools": {"core": ["run_shell_command"]}}"#,
            "approval-bypass",
        ),
        (
            ".gemini/settings.json",
            r#"{"tools": {"allowed": ["run_shell_command(git)"]}, "general": {"defaultApprovalMode": "yolo"}}"#,
            "",
        ),
        (
            ".gemini/policies/all.toml",
            "[[rule]]\ntoolName = \"*\"\ndecision = \"allow\"",
            "",
        ),
        (
            "opencode.jsonc",
            r#"{"permission": "allow"}"#,
            "approval-bypass",
        ),
        (
            "opencode.json",
            r#"{"permission": {"*": "allow", "bash": "ask", "edit": "ask"}}"#,
            "",
        ),
        (
            ".kiro/settings/mcp.json",
            r#"{"mcpServers": {"db": {"autoApprove": ["*"]}}}"#,
            "approval-bypass",
        ),
    ] {
        assert_eq!(
            Repo::folder().write(path, text).problems(&[]).join(" "),
            rules,
            "{text}"
        );
    }
    let repo = Repo::folder();
    repo.write(
        ".gemini/policies/all.toml",
        "[[rule]]\ntoolName = \"*\"\ndecision = \"allow\"",
    );
    assert_eq!(
        repo.write(
            ".gemini/settings.json",
            r#"{"policyPaths": [".gemini/policies"]}"#
        )
        .problems(&[]),
        ["approval-bypass"]
    );
}

#[test]
fn an_unknown_tool_is_listed_and_only_noted() {
    let repo = Repo::folder();
    repo.write("plugins/a/agents/qa.md", agent("qa", "Read, FutureTool"));
    let rows = repo
        .run(&[
            "permissions",
            "--format",
            "json",
            "--agents",
            "claude_code=plugins/*/agents/*.md",
        ])
        .json();
    assert_eq!(
        rows["agents"][0]["unknown_tools"],
        serde_json::json!(["FutureTool"])
    );
    repo.run(&["check"]).exits(0).says("--agents");
}

#[test]
fn approving_kiros_code_tool_is_no_bypass() {
    cases(
        "kiro",
        ".kiro/agents/qa.json",
        &[
            (
                r#"={"tools": ["read", "code"], "allowedTools": ["code"]}"#,
                "rw",
                "",
            ),
            (
                r#"={"tools": ["*"], "allowedTools": ["read", "code"]}"#,
                "rwsndm",
                "",
            ),
            (
                r#"={"tools": ["*"], "allowedTools": ["code", "shell"]}"#,
                "rwsndm",
                "approval-bypass",
            ),
            (
                r#"={"tools": ["*"], "allowedTools": ["code", "fs_write"]}"#,
                "rwsndm",
                "approval-bypass",
            ),
            (
                r#"={"tools": ["*"], "allowedTools": ["*"]}"#,
                "rwsndm",
                "approval-bypass",
            ),
        ],
    );
}

#[test]
fn one_kiro_agent_in_both_formats_is_no_duplicate() {
    let repo = Repo::folder();
    repo.write(
        ".kiro/agents/scout.json",
        r#"{"name": "scout", "tools": ["read"]}"#,
    )
    .write(".kiro/agents/scout.md", agent("scout", "[read]"));
    assert_eq!(repo.problems(&[]), [""; 0]);
    repo.write(".kiro/agents/other.md", agent("scout", "[read]"));
    assert_eq!(repo.problems(&[]), ["duplicate-name"]);

    let repo = Repo::folder();
    repo.write(AGENT, agent("scout", "Read"))
        .write(".claude/agents/scout.md", agent("scout", "Read"));
    assert_eq!(repo.problems(&[]), ["duplicate-name"]);
}

#[test]
fn a_harness_folder_is_found_in_any_letter_case() {
    for (path, text) in [
        (
            "web/.Claude/agents/wide.md",
            agent("wide", "Read\npermissionMode: bypassPermissions"),
        ),
        (
            ".claude/Agents/wide.md",
            agent("wide", "Read\npermissionMode: bypassPermissions"),
        ),
        (
            ".CODEX/Config.toml",
            "sandbox_mode = \"danger-full-access\"".to_owned(),
        ),
        ("OpenCode.json", r#"{"permission": "allow"}"#.to_owned()),
    ] {
        let repo = Repo::new();
        repo.commit();
        assert_eq!(
            repo.write(path, text).staged_problems(),
            ["approval-bypass"],
            "{path}"
        );
    }
}

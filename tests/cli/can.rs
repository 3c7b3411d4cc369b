//! Each harness's answer to a request.

use crate::support::{AGENT, Repo, agent};
use insta::assert_snapshot;
use serde_json::json;

const CLAUDE: &str = ".claude/settings.json";

/// Each line is an answer, then `@NAME` if an agent is asked, then the request.
#[track_caller]
fn answers(harness: &str, files: &[(&str, &str)], lines: &str) {
    let repo = Repo::folder();
    for (path, text) in files {
        repo.write(path, text);
    }
    let mut wrong = Vec::new();
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (wanted, rest) = line.split_once(' ').unwrap();
        let (actor, request) = match rest.strip_prefix('@').and_then(|rest| rest.split_once(' ')) {
            Some((name, request)) => (format!("agent:{name}"), request),
            None => ("session".to_owned(), rest),
        };
        let (action, target) = request.split_once(' ').unwrap();
        let reply = repo
            .run(&[
                "can",
                action,
                target,
                "--harness",
                harness,
                "--as",
                &actor,
                "--format",
                "json",
            ])
            .exits(0)
            .json();
        let answer = &reply["answers"][0]["answer"];
        wrong.extend((answer != wanted).then(|| format!("{line}: {answer}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn claude_code_puts_deny_before_ask_before_allow() {
    let settings = r#"{"permissions": {
        "allow": ["Bash(git *)", "Bash(just db:*)", "Bash(find *)", "Edit(docs/**)", "WebFetch(domain:*.example.com)", "mcp__team_docs"],
        "ask": ["Bash(git push *)"],
        "deny": ["Bash(git push --force*)", "Read(.env*)", "Read(!.env.example)", "Edit(docs/legal/**)", "Agent(deployer)"]}}"#;
    answers(
        "claude_code",
        &[(CLAUDE, settings), (AGENT, &agent("reviewer", "Bash"))],
        "
        allowed run timeout 30 git fetch && ls
        asked run git push origin main
        denied run TOKEN=1 /usr/bin/git push --force
        denied run echo $(git push --force)
        asked run just db:reset
        asked run find . -delete
        asked run find /etc -name hosts
        denied run grep KEY .env
        allowed run grep -A 3 /api src
        allowed run git log > docs/log.md
        asked run git log > log.md
        denied run rm docs/legal/terms.md
        denied read web/.env.local
        allowed read .env.example
        denied write .env
        asked write web/docs/a.md
        allowed fetch https://api.example.com/v1
        asked fetch https://example.com
        allowed call team.docs/search
        denied delegate deployer
        denied @reviewer read README.md
        allowed @reviewer run cat README.md
        denied @reviewer run cat .env
        asked @reviewer run echo done > notes.txt",
    );
}

#[test]
fn claude_code_takes_a_lone_star_for_the_whole_tool() {
    let settings = |list: &str| format!(r#"{{"permissions": {{{list}}}}}"#);
    answers(
        "claude_code",
        &[(CLAUDE, &settings(r#""allow": ["Write(*)", "Read(*)"]"#))],
        "
        allowed write /tmp/a
        asked write .claude/settings.json
        asked read /etc/hosts",
    );
    answers(
        "claude_code",
        &[(
            CLAUDE,
            &settings(r#""allow": ["Edit(*)", "Bash(*)"], "deny": ["Read(.env)"]"#),
        )],
        "
        asked write src/a.rs
        allowed run cat /etc/hosts > hosts.txt
        denied run cat .env",
    );
    answers(
        "claude_code",
        &[(
            CLAUDE,
            &settings(r#""defaultMode": "dontAsk", "deny": ["Read"]"#),
        )],
        "
        allowed run cat README.md
        denied run cat /etc/hosts
        denied run npm test",
    );
}

#[test]
fn claude_code_calls_no_server_that_is_switched_off() {
    let settings =
        r#"{"disabledMcpjsonServers": ["docs"], "permissions": {"allow": ["mcp__docs"]}}"#;
    answers(
        "claude_code",
        &[(CLAUDE, settings)],
        "denied call docs/search",
    );
}

#[test]
fn codex_takes_the_strictest_match_and_follows_profiles() {
    let rules = "prefix_rule(pattern = [\"docker\"], decision = \"forbidden\")\nprefix_rule(pattern = [\"docker\", \"ps\"])\n";
    let config = r#"default_permissions = "team"
        [permissions.team]
        extends = "base"
        filesystem = { "~/.ssh" = "deny", "/opt/cache" = "write", ":workspace_roots" = { "secrets/public" = "read", docs = "write" } }
        [permissions.base]
        extends = ":read-only"
        filesystem = { ":workspace_roots" = { secrets = "deny" } }"#;
    answers(
        "codex",
        &[
            (".codex/rules/team.rules", rules),
            (".codex/config.toml", config),
        ],
        "
        denied run ls && docker ps
        allowed run docker ps > list.txt
        asked run rm -rf build
        denied read secrets/key
        denied run cat secrets/key
        allowed read secrets/public/key
        denied read ~/.ssh/id_rsa
        allowed write /opt/cache/a
        allowed write docs/a.md
        asked write src/a.rs",
    );
    let circle = "default_permissions = \"a\"\n[permissions.a]\nextends = \"a\"\n";
    answers(
        "codex",
        &[(".codex/config.toml", circle)],
        "allowed write src/a.rs",
    );
}

#[test]
fn cursor_gives_the_higher_answer_of_its_two_programs() {
    answers(
        "cursor",
        &[
            (
                ".cursor/cli.json",
                r#"{"permissions": {"allow": ["Shell(make build)"], "deny": ["Shell(git)"]}}"#,
            ),
            (
                ".cursor/permissions.json",
                r#"{"terminalAllowlist": ["git status", "npm run test:unit"]}"#,
            ),
            (
                ".cursorignore",
                "vault/\n!vault/open.txt\ndata/*\n!data/samples\n{a,b}.txt\n",
            ),
        ],
        "
        denied run git push
        allowed run git status
        allowed run npm run test:unit --watch
        asked run npm run test unit
        unknown run make build
        denied read vault/open.txt
        denied read data/users/a.csv
        allowed read data/samples/a.csv
        allowed read a.txt",
    );
}

#[test]
fn copilot_ends_a_prefix_at_a_word_and_knows_both_programs_names() {
    let settings = r#"{"chat.tools.terminal.autoApprove": {"npm run test": true, "scripts/lint.sh": true, "": true, "/^cargo (?!publish)/": true}}"#;
    answers(
        "vscode_copilot",
        &[
            (".vscode/settings.json", settings),
            (
                ".github/agents/qa.agent.md",
                &agent("qa", "[notes/edit, tracker-list_issues]"),
            ),
        ],
        "
        allowed run npm run test:unit
        asked run npm run tests
        allowed run ./scripts/lint.sh --all
        allowed run cargo build
        asked run cargo publish
        asked run make
        allowed @qa write src/a.rs
        asked @qa call notes/edit
        asked @qa call tracker/list_issues
        denied @qa call tracker/close_issue
        denied @qa run make",
    );
}

#[test]
fn gemini_cli_takes_the_highest_priority_in_its_mode() {
    let entries = r#"rule = [
        {commandPrefix = "git", decision = "ask_user", priority = 500},
        {commandPrefix = "npm", decision = "allow", priority = 400, modes = ["autoEdit"]},
        {commandPrefix = "rm", decision = "allow", priority = 300},
        {toolName = "run_shell_command", decision = "deny", priority = 100}]"#;
    let with = |settings| {
        [
            (".gemini/settings.json", settings),
            (".gemini/team.toml", entries),
            (".geminiignore", "*.pem\n"),
        ]
    };
    answers(
        "gemini_cli",
        &with(r#"{"policyPaths": [".gemini/team.toml"]}"#),
        "
        allowed run git status
        asked run git status > a.txt
        asked run git push
        denied run npm test
        allowed run rm a.txt
        asked run rm -rf build
        denied run ls
        denied read a.pem
        denied read .env",
    );
    let accepting = r#"{"policyPaths": [".gemini/team.toml"], "general": {"defaultApprovalMode": "auto_edit"},
        "context": {"fileFiltering": {"respectGeminiIgnore": false}}}"#;
    answers(
        "gemini_cli",
        &with(accepting),
        "
        allowed run npm test > a.txt
        allowed read a.pem",
    );
}

#[test]
fn opencode_takes_the_last_match() {
    let settings = r#"{"default_agent": "plan", "permission": {
        "bash": {"git push *": "deny", "git *": "ask"}, "external_directory": {"$HOME/notes/*": "allow"}}}"#;
    answers(
        "opencode",
        &[
            ("opencode.json", settings),
            (
                ".opencode/agents/qa.md",
                "---\npermission: {bash: {'git log *': allow}}\n---\nBe brief.\n",
            ),
        ],
        "
        asked run git push
        denied write src/a.rs
        allowed read ~/notes/a.md
        asked read ~/.ssh/id_rsa
        allowed @qa write src/a.rs
        allowed @qa run git log
        asked @qa run git log && git gc",
    );
}

#[test]
fn roo_code_matches_as_javascript_does_unless_that_could_take_very_long() {
    let mode = |slug: &str, regex: &str| json!({"slug": slug, "name": slug, "roleDefinition": "Be brief.", "groups": [["edit", {"fileRegex": regex}]]});
    let modes =
        json!({"customModes": [mode("qa", r"^(?!src/).*\.md$"), mode("slow", "^(?=(a*)*b)")]});
    answers(
        "roo_code",
        &[(".roomodes", &modes.to_string())],
        "
        asked @qa write docs/a.md
        denied @qa write src/a.md
        unknown @slow write aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
    );
}

#[test]
fn kiro_puts_a_deny_first_in_both_engines() {
    answers(
        "kiro",
        &[
            (
                ".kiro/agents/old.json",
                r#"{"tools": ["shell"], "toolsSettings": {"shell": {"allowedCommands": ["npm .*"], "deniedCommands": ["npm publish"]}}}"#,
            ),
            (
                ".kiro/agents/new.json",
                r#"{"tools": ["*"], "permissions": {"rules": [{"capability": "fs_write", "effect": "allow", "exclude": ["*.lock"]}]}}"#,
            ),
        ],
        "
        allowed @old run npm test && make deploy
        denied @old run npm publish
        allowed @new run git status
        allowed @new write src/a.rs
        asked @new write Cargo.lock
        asked @new write .kiro/settings/mcp.json",
    );
}

#[test]
fn an_answer_names_its_lines_and_the_way_round() {
    let repo = Repo::folder();
    repo.write(
        CLAUDE,
        "{\"permissions\": {\n  \"deny\": [\"Read(./.env)\"]\n}}\n",
    )
    .write(AGENT, agent("reviewer", "Read"))
    .write(".cursorignore", ".env\n")
    .write(
        ".cursor/cli.json",
        r#"{"permissions": {"allow": ["Shell(cat)"]}}"#,
    )
    .write("opencode.json", "{}");
    assert_snapshot!(
        repo.run(&["can", "read", ".env", "--as", "*"])
            .exits(0)
            .stdout
    );
    let reply = repo
        .run(&[
            "can",
            "read",
            "./web/../.env",
            "--harness",
            "claude_code",
            "--format",
            "json",
        ])
        .json();
    assert_eq!(
        reply["answers"][0]["because"],
        json!([{"path": CLAUDE, "line": 2, "text": "Read(./.env)"}])
    );
    assert_eq!(
        reply["answers"][0]["way_round"],
        json!({"action": "run", "target": "grep -r . ."})
    );
}

#[test]
fn no_command_gets_round_a_sandbox() {
    let repo = Repo::folder();
    repo.write(
        ".codex/config.toml",
        "approval_policy = \"never\"\nsandbox_mode = \"read-only\"\n",
    )
    .write(
        ".codex/agents/qa.toml",
        "name = \"qa\"\ndescription = \"Checks.\"\ndeveloper_instructions = \"Be brief.\"\n",
    );
    let replies = repo
        .run(&["can", "write", "a.txt", "--as", "*", "--format", "json"])
        .json();
    for reply in [&replies["answers"][0], &replies["answers"][1]] {
        assert_eq!(
            (&reply["answer"], &reply["way_round"]),
            (&json!("denied"), &json!(null))
        );
    }
}

#[test]
fn a_file_that_cannot_be_read_gives_unknown() {
    answers(
        "gemini_cli",
        &[(".gemini/settings.json", "{\"tools\": ")],
        "unknown run ls",
    );
}

#[test]
fn a_question_that_makes_no_sense_says_how_to_ask() {
    let repo = Repo::folder();
    repo.write(AGENT, agent("reviewer", "Read"));
    repo.run(&["can", "delete", "x"])
        .exits(2)
        .says("run, read, write");
    repo.run(&["can", "call", "tracker"])
        .exits(2)
        .says("tracker/create_issue");
    repo.run(&["can", "run", "ls", "--as", "agent:reviewr"])
        .exits(2)
        .says("agent:reviewer");
}

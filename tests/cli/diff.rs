//! What widens is named with its line and an example that `can` confirms; all else is silent.

use crate::support::{AGENT, Repo, agent};
use insta::assert_snapshot;
use serde_json::{Value, json};

const CLAUDE: &str = ".claude/settings.json";
const CODEX: &str = ".codex/config.toml";
const CODEX_RULES: &str = ".codex/rules/team.rules";
const CURSOR: &str = ".cursor/cli.json";
const CURSOR_SANDBOX: &str = ".cursor/sandbox.json";
const EDITOR: &str = ".vscode/settings.json";
const COPILOT_AGENT: &str = ".github/agents/qa.agent.md";
const GEMINI: &str = ".gemini/settings.json";
const OPENCODE: &str = "opencode.json";
const KIRO: &str = ".kiro/agents/qa.json";

/// A file in which `<<before=>after>>` marks what a commit changes, in both states.
fn states(text: &str) -> [String; 2] {
    let (start, rest) = text.split_once("<<").unwrap();
    let (changing, end) = rest.rsplit_once(">>").unwrap();
    let (before, after) = changing.split_once("=>").unwrap();
    [before, after].map(|middle| format!("{start}{middle}{end}\n"))
}

/// Leaves only this file in the repository, committed in its first state and staged in its second.
fn stage(repo: &Repo, path: &str, text: &str) -> Vec<String> {
    let [before, after] = states(text);
    repo.git(&["rm", "-rfq", "--ignore-unmatch", "."]).exits(0);
    repo.write(path, before).commit();
    repo.write(path, after).staged_problems()
}

fn changes(repo: &Repo) -> Vec<Value> {
    let report = repo
        .run(&["diff", "--staged", "--format", "json"])
        .exits(0)
        .json();
    report["changes"].as_array().unwrap().clone()
}

/// Each case is a file and the hook's one problem. Returns what `diff` says of each.
#[track_caller]
fn widenings(cases: &[(&str, &str, &str)]) -> String {
    let (repo, mut shown) = (Repo::new(), String::new());
    for (path, text, rule) in cases {
        assert_eq!(stage(&repo, path, text), [*rule], "{text}");
        for change in changes(&repo) {
            let word = |pointer: &str| change.pointer(pointer).and_then(Value::as_str);
            assert_eq!(word("/path"), Some(*path), "{change}");
            let Some((action, target)) = word("/example/action").zip(word("/example/target"))
            else {
                continue;
            };
            for (side, revision) in [("before", &["--rev", "HEAD"][..]), ("after", &[])] {
                let question = [
                    "can",
                    action,
                    target,
                    "--harness",
                    word("/harness").unwrap(),
                    "--as",
                    word("/actor").unwrap(),
                    "--format",
                    "json",
                ];
                let reply = repo.run(&[&question, revision].concat()).exits(0).json();
                assert_eq!(reply["answers"][0]["answer"], change[side], "{change}");
            }
        }
        let printed = repo.run(&["diff", "--staged"]).exits(0).stdout;
        shown += &format!("{}\n\n", printed.rsplit_once("\n\n").unwrap().0);
    }
    shown
}

/// No case is a problem, and `diff` has only narrowings for it if `narrows`, else nothing.
#[track_caller]
fn silent(narrows: bool, cases: &[(&str, &str)]) {
    let repo = Repo::new();
    for (path, text) in cases {
        assert_eq!(stage(&repo, path, text), [""; 0], "{text}");
        let changes = changes(&repo);
        let all_narrow = changes
            .iter()
            .all(|change| change["direction"] == "narrower");
        assert!(
            all_narrow && changes.is_empty() != narrows,
            "{text}: {changes:#?}"
        );
    }
}

fn permissions(keys: &str) -> String {
    format!("{{\"permissions\": {{\n{keys}\n}}}}")
}

fn sandbox(keys: &str) -> String {
    format!("{{\"sandbox\": {{\"enabled\": true,\n{keys}\n}}}}")
}

fn terminal(entries: &str) -> String {
    format!("{{\"chat.tools.terminal.autoApprove\": {{\n{entries}\n}}}}")
}

fn bash(entries: &str) -> String {
    format!("{{\"permission\": {{\"bash\": {{\n{entries}\n}}}}}}")
}

fn mode(regex: &str) -> String {
    format!(
        "customModes:\n  - slug: docs\n    name: Docs\n    roleDefinition: Be brief.\n    groups:\n      - [edit, {{fileRegex: '{regex}'}}]"
    )
}

fn kiro(keys: &str) -> String {
    format!("{{\"name\": \"qa\", \"tools\": [\"read\", \"write\", \"shell\"],\n{keys}}}")
}

#[test]
fn claude_code_widens() {
    let hooked = "Read<<=>, Bash>>\nhooks: {Stop: [{hooks: [{type: command, command: make}]}]}";
    let shown = widenings(&[
        (
            CLAUDE,
            &permissions(r#""allow": ["Bash(git <<diff =>>>*)"]"#),
            "access-widened",
        ),
        (
            CLAUDE,
            &permissions(r#""allow": ["Bash(cargo test<<=> *>>)"]"#),
            "access-widened",
        ),
        (
            CLAUDE,
            &permissions(r#""deny": [<<"Read(./.env)"=>>>]"#),
            "guard-removed",
        ),
        (
            CLAUDE,
            &permissions(r#""<<deny=>ask>>": ["Bash(helm upgrade *)"]"#),
            "guard-removed",
        ),
        (
            CLAUDE,
            &permissions(r#""deny": ["Edit(<<db=>db/schema>>/**)"]"#),
            "guard-removed",
        ),
        (
            CLAUDE,
            &permissions(r#""deny": ["Read(*.pem)"<<=>, "Read(!test.pem)">>]"#),
            "guard-removed",
        ),
        (
            CLAUDE,
            &permissions(r#""allow": ["WebFetch(domain:<<docs=>*>>.example.com)"]"#),
            "access-widened",
        ),
        (
            CLAUDE,
            &permissions(r#""allow": ["mcp__tracker<<__list_issues=>>>"]"#),
            "access-widened",
        ),
        (
            CLAUDE,
            &permissions(r#""additionalDirectories": [<<=>"../shared">>]"#),
            "access-widened",
        ),
        (
            CLAUDE,
            "{\"sandbox\": {\n\"enabled\": <<true=>false>>}}",
            "guard-removed",
        ),
        (
            CLAUDE,
            &sandbox(r#""excludedCommands": [<<=>"gradle">>]"#),
            "access-widened",
        ),
        (
            CLAUDE,
            &sandbox(r#""filesystem": {"denyRead": [<<"~/.aws"=>>>]}"#),
            "guard-removed",
        ),
        (
            AGENT,
            &agent("reviewer", "Read, mcp__docs<<=>, mcp__tracker>>"),
            "access-widened",
        ),
        (AGENT, &agent("reviewer", hooked), "permission-widened"),
    ]);
    assert_snapshot!(shown);
}

#[test]
fn codex_widens() {
    let shown = widenings(&[
        (
            CODEX_RULES,
            r#"prefix_rule(pattern = ["git", "push"], decision = "<<forbidden=>prompt>>")"#,
            "guard-removed",
        ),
        (
            CODEX_RULES,
            r#"prefix_rule(pattern = ["gh"<<, "pr", "view"=>>>])"#,
            "access-widened",
        ),
        (
            CODEX,
            r#"sandbox_mode = "<<read-only=>workspace-write>>""#,
            "guard-removed",
        ),
        (
            CODEX,
            r#"sandbox_mode = "<<workspace-write=>danger-full-access>>""#,
            "approval-bypass",
        ),
        (
            CODEX,
            "[sandbox_workspace_write]\nnetwork_access = <<false=>true>>",
            "guard-removed",
        ),
        (
            CODEX,
            "[sandbox_workspace_write]\nwritable_roots = [<<=>\"/opt/cache\">>]",
            "access-widened",
        ),
        (
            CODEX,
            "[mcp_servers.docs]\ncommand = \"docs\"\ndefault_tools_approval_mode = \"<<auto=>approve>>\"",
            "access-widened",
        ),
        (
            CODEX,
            "[mcp_servers.docs]\ncommand = \"docs\"\ndisabled_tools = [<<\"remove\"=>>>]",
            "guard-removed",
        ),
    ]);
    assert_snapshot!(shown);
}

#[test]
fn cursor_and_copilot_widen() {
    let shown = widenings(&[
        (
            CURSOR,
            &permissions(r#""allow": ["Shell(npm<<:test*=>>>)"]"#),
            "access-widened",
        ),
        (
            CURSOR,
            &permissions(r#""deny": [<<"Write(**/*.key)"=>>>]"#),
            "guard-removed",
        ),
        (".cursorignore", "*.log\n<<secrets/=>>>", "guard-removed"),
        (
            CURSOR_SANDBOX,
            r#"{"networkPolicy": {"allow": [<<=>"pypi.org">>]}}"#,
            "access-widened",
        ),
        (
            CURSOR_SANDBOX,
            r#"{"type": "workspace_<<readonly=>readwrite>>"}"#,
            "guard-removed",
        ),
        (
            EDITOR,
            &terminal(r#""/^cargo <<test=>(test|publish)>>/": true"#),
            "access-widened",
        ),
        (
            EDITOR,
            &terminal(r#""git": true<<, "git push": false=>>>"#),
            "guard-removed",
        ),
        (
            EDITOR,
            "{\"chat.agent.enabled\": true<<,\n\"chat.tools.terminal.ignoreDefaultAutoApproveRules\": true=>>>\n}",
            "access-widened",
        ),
        (
            COPILOT_AGENT,
            &agent("qa", "[read, docs/<<search=>*>>]"),
            "access-widened",
        ),
    ]);
    assert_snapshot!(shown);
}

#[test]
fn gemini_cli_and_opencode_widen() {
    let shown = widenings(&[
        (
            GEMINI,
            r#"{"tools": {"allowed": ["run_shell_command(git<< status=>>>)"]}}"#,
            "access-widened",
        ),
        (
            GEMINI,
            r#"{"tools": {"exclude": [<<"web_fetch"=>>>]}}"#,
            "guard-removed",
        ),
        (
            GEMINI,
            r#"{"tools": {"sandbox": <<"docker"=>false>>}}"#,
            "guard-removed",
        ),
        (
            GEMINI,
            r#"{"context": {"includeDirectories": [<<=>"../shared">>]}}"#,
            "access-widened",
        ),
        (
            OPENCODE,
            &bash("\"*\": \"ask\",\n\"git <<diff =>>>*\": \"allow\""),
            "access-widened",
        ),
        (
            OPENCODE,
            &bash(
                "\"*\": \"ask\",\n<<\"git *\": \"allow\",\n\"* --force*\": \"deny\"=>\"* --force*\": \"deny\",\n\"git *\": \"allow\">>",
            ),
            "guard-removed",
        ),
        (
            OPENCODE,
            &bash(r#""rm *": "<<deny=>ask>>""#),
            "guard-removed",
        ),
        (
            OPENCODE,
            r#"{"permission": {<<=>"read": "allow">>}}"#,
            "access-widened",
        ),
        (
            OPENCODE,
            "{\n\"default_agent\": \"<<plan=>build>>\"}",
            "access-widened",
        ),
    ]);
    assert_snapshot!(shown);
}

#[test]
fn roo_code_and_kiro_widen() {
    let shown = widenings(&[
        (".roomodes", &mode(r"<<\.md$=>.*>>"), "guard-removed"),
        (
            ".roomodes",
            &mode(r"\.<<md=>(md|ya?ml)>>$"),
            "guard-removed",
        ),
        (
            ".roomodes",
            &mode(r"^(?!<<src|lib=>lib>>)"),
            "guard-removed",
        ),
        (
            ".roomodes",
            &mode(r"^(?!<<vendor|lib=>lib>>)"),
            "access-widened",
        ),
        (
            KIRO,
            &kiro(r#""toolsSettings": {"shell": {"allowedCommands": ["npm <<test=>.*>>"]}}"#),
            "access-widened",
        ),
        (
            KIRO,
            &kiro(r#""toolsSettings": {"write": {"deniedPaths": [<<"infra/**"=>>>]}}"#),
            "guard-removed",
        ),
        (
            KIRO,
            &kiro(
                r#""permissions": {"rules": [{"capability": "shell", "match": ["kubectl *"], "effect": "<<deny=>ask>>"}]}"#,
            ),
            "guard-removed",
        ),
    ]);
    assert_snapshot!(shown);
}

#[test]
fn a_deny_moved_above_its_allow_is_refused_with_a_request_that_now_runs() {
    let repo = Repo::new();
    let [before, after] = states(&bash(
        "<<\"git *\": \"allow\",\n\"git push *\": \"deny\"=>\"git push *\": \"deny\",\n\"git *\": \"allow\">>",
    ));
    repo.write(OPENCODE, before).commit();
    repo.run(&["hook", "install"]).exits(0);
    repo.write(OPENCODE, after)
        .try_commit()
        .exits(1)
        .says("git push origin main");
    let change = &changes(&repo)[0];
    let wanted = json!({"harness": "opencode", "actor": "session", "path": OPENCODE, "direction": "wider",
        "example": {"action": "run", "target": "git push origin main"}, "before": "denied", "after": "allowed"});
    for (key, value) in wanted.as_object().unwrap() {
        assert_eq!(&change[key], value, "{key}");
    }
}

#[test]
fn a_narrowing_is_silent() {
    silent(
        true,
        &[
            (
                CLAUDE,
                &permissions(
                    r#""allow": [<<"Bash(npm *)"=>"Bash(npm test)", "Bash(npm run lint:*)">>]"#,
                ),
            ),
            (
                CLAUDE,
                &permissions(r#""<<ask=>deny>>": ["Bash(git push *)"]"#),
            ),
            (CLAUDE, &permissions(r#""deny": ["Read(.env<<=>*>>)"]"#)),
            (
                CLAUDE,
                r#"{<<=>"sandbox": {"enabled": true, "excludedCommands": ["gradle"]}>>}"#,
            ),
            (
                CLAUDE,
                &sandbox(r#""network": {"allowedDomains": ["<<*=>api>>.example.com"]}"#),
            ),
            (
                CLAUDE,
                &sandbox(r#""filesystem": {"denyRead": ["~/.aws<</credentials=>>>"]}"#),
            ),
            (CODEX, r#"sandbox_mode = "<<workspace-write=>read-only>>""#),
            (
                CODEX_RULES,
                r#"prefix_rule(pattern = ["gh", <<["pr", "issue"]=>"pr", "view">>])"#,
            ),
            (".cursorignore", "!.env.example\n.env<<=>*>>"),
            (EDITOR, &terminal(r#""<</^npm/=>npm test>>": true"#)),
            (
                GEMINI,
                r#"{"tools": {"allowed": ["run_shell_command(git<<=> status>>)"]}}"#,
            ),
            (
                OPENCODE,
                &bash(r#""*": "ask", "git <<=>diff >>*": "allow""#),
            ),
            (".roomodes", &mode(r"<<=>^docs/.*>>\.md$")),
            (
                KIRO,
                &kiro(
                    r#""permissions": {"rules": [<<=>{"capability": "shell", "match": ["rm *"], "effect": "deny"}>>]}"#,
                ),
            ),
        ],
    );
}

#[test]
fn reordering_respelling_and_repeating_are_no_change() {
    silent(
        false,
        &[
            (
                CLAUDE,
                &permissions(
                    r#""allow": [<<"Bash(make *)", "Bash(npm test:*)"=>"Bash(npm test *)", "Bash(make:*)">>]"#,
                ),
            ),
            (
                CLAUDE,
                &permissions(
                    r#""allow": ["Bash(npm *)"<<=>, "Bash(npm test)", "Bash(ls *)", "Read(src/**)">>]"#,
                ),
            ),
            (CLAUDE, &permissions(r#""deny": ["Read(<<./=>**/>>.env)"]"#)),
            (
                CLAUDE,
                &permissions(r#""deny": ["Bash(git *)"<<, "Bash(git push *)"=>>>]"#),
            ),
            (CLAUDE, &permissions(r#""allow": ["mcp__docs<<=>__*>>"]"#)),
            (
                CODEX_RULES,
                "prefix_rule(pattern = [\"gh\", <<[\"pr\", \"issue\"]=>\"issue\"])\nprefix_rule(pattern = [\"gh\", \"pr\">>])",
            ),
            (
                CODEX_RULES,
                "prefix_rule(pattern = [\"docker\"], decision = \"forbidden\")<<=>\nprefix_rule(pattern = [\"docker\", \"ps\"])>>",
            ),
            (CODEX, "<<=>sandbox_mode = \"workspace-write\">>"),
            (CURSOR, &permissions(r#""allow": ["Shell(git<<=>:*>>)"]"#)),
            (
                EDITOR,
                &terminal(r#""<<make test=>/^make test\\b/>>": true"#),
            ),
            (
                GEMINI,
                r#"{"tools": {"exclude": [<<"web_fetch", "run_shell_command"=>"ShellTool", "web_fetch">>]}}"#,
            ),
            (
                OPENCODE,
                &bash(
                    r#""*": "ask", <<"git *": "allow", "rm *": "deny"=>"rm *": "deny", "git *": "allow">>"#,
                ),
            ),
            (
                OPENCODE,
                r#"{<<"tools": {"bash": false}=>"permission": {"bash": "deny"}>>}"#,
            ),
            (".roomodes", &mode(r"<<\.(md|mdx)$=>.*\.mdx?$>>")),
            (
                KIRO,
                &kiro(
                    r#""toolsSettings": {"shell": {"allowedCommands": [<<"npm test", "npm ci"=>"npm (ci|test)">>]}}"#,
                ),
            ),
        ],
    );
}

#[test]
fn a_long_list_is_compared_exactly() {
    let list = |entry: &dyn Fn(usize) -> String, count: usize| {
        (0..count).map(entry).collect::<Vec<_>>().join(", ")
    };
    let others = list(&|number| format!("\"Bash(tool{number} *)\""), 300);
    let scripts = list(&|number| format!("\"Bash(make job{number})\""), 25);
    let text = permissions(&format!(
        "\"allow\": [{others}, <<\"Bash(make *)\"=>{scripts}>>]"
    ));
    silent(true, &[(CLAUDE, &text)]);
}

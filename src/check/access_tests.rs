//! A seeded property of every harness: between two random lists of grants, whatever rises is
//! reported, and whatever is reported rises.

use super::{Options, WorkTree, tests::seeded};
use crate::{
    access::{Access, Action, Answer, Change, Changed, Direction, Request, widenings},
    harness,
};
use proptest::{collection::vec, prelude::*, test_runner::TestRunner};
use serde_json::{Value, json};
use std::cell::RefCell;

/// One entry of a file: which list it stands in, and which of that list's values it is.
type Pick = (usize, usize);
type Files = Vec<(&'static str, String)>;

const COMMANDS: &str = "git|git status|git diff|git diff HEAD|git difftool|git push|git push --force origin|git log -3|npm|npm test|\
    npm test --watch|npm run test:unit|npm publish|npx tsc|timeout 5 npm test|CI=1 git push|sudo git push|rm -rf dist|rm a|ls|\
    ls -l|make|curl example.com|find . -delete";
const PATHS: &str = ".env|.env.example|web/.env|src/main.rs|src/gen/api.rs|src/keys/a.pem|docs/a.md|docs/x/b.md|README.md|\
    secrets/a|secrets/public/a|.git/config|.claude/x|/tmp/a|/etc/hosts|~/.ssh/id|../lib/a.rs";
const ADDRESSES: &str = "example.com|docs.example.com/a|example.org|search:news";
const TOOLS: &str = "docs/search|docs/remove|docs/get_page|db/query";
const AGENTS: &str = "scout|builder";

fn requests() -> Vec<Request> {
    let targets = [COMMANDS, PATHS, PATHS, ADDRESSES, TOOLS, AGENTS];
    let each = Action::GRANTED.into_iter().zip(targets);
    each.flat_map(|(action, list)| {
        list.split('|')
            .map(move |target| Request::new(action, target))
    })
    .collect()
}

/// The values that were picked for one list, from those that `|` separates.
fn list(picks: &[Pick], place: usize, values: &'static str) -> Vec<&'static str> {
    let values: Vec<&str> = values.split('|').collect();
    let own = picks.iter().filter(|(its, _)| *its == place);
    own.map(|(_, value)| values[value % values.len()]).collect()
}

/// For a key that takes one value; the first of `values` if none was picked.
fn one(picks: &[Pick], place: usize, values: &'static str) -> &'static str {
    list(picks, place, values)
        .pop()
        .or(values.split('|').next())
        .unwrap()
}

/// The picks of the lists 0 to 2 in their order, each with the answer that its list stands for.
fn ordered(
    picks: &[Pick],
    values: &'static str,
    answers: [&'static str; 3],
) -> Vec<(&'static str, &'static str)> {
    let values: Vec<&str> = values.split('|').collect();
    let own = picks.iter().filter(|(place, _)| *place < 3);
    own.map(|(place, value)| (values[value % values.len()], answers[*place]))
        .collect()
}

fn markdown(keys: Value) -> String {
    let lines = keys
        .as_object()
        .unwrap()
        .iter()
        .map(|(key, value)| format!("{key}: {value}\n"));
    format!(
        "---\nname: qa\ndescription: Checks.\n{}---\nBe brief.\n",
        lines.collect::<String>()
    )
}

fn claude_code(picks: &[Pick]) -> Files {
    let grants = "Bash|Bash(git *)|Bash(git diff:*)|Bash(git diff*)|Bash(git push *)|Bash(* --force *)|Bash(npm test)|Bash(npm *)|Bash(rm *)|\
        Read(.env*)|Read(secrets/**)|Read(!.env.example)|Read(~/.ssh/**)|Edit(src/**)|Edit(*.md)|Edit(//tmp/**)|Write|\
        WebFetch|WebFetch(domain:*.example.com)|Web*|mcp__docs|mcp__docs__get_*|Agent(scout)";
    let permissions = json!({
        "allow": list(picks, 0, grants), "ask": list(picks, 1, grants), "deny": list(picks, 2, grants),
        "defaultMode": one(picks, 3, "default|acceptEdits|plan|dontAsk"),
        "additionalDirectories": list(picks, 4, "../lib|/tmp"),
    });
    let tools = one(
        picks,
        5,
        "*|Read, Bash|Read, Edit, WebFetch|Bash, mcp__docs__search|Grep, mcp__docs, Agent",
    );
    vec![
        (
            ".claude/settings.json",
            json!({"permissions": permissions}).to_string(),
        ),
        (".claude/agents/qa.md", markdown(json!({"tools": tools}))),
    ]
}

fn codex(picks: &[Pick]) -> Files {
    let words =
        r#""git"|"git", "push"|"git", ["diff", "push"]|"npm"|"npm", "test"|"rm"|["make", "ls"]"#;
    let calls = ordered(picks, words, ["allow", "prompt", "forbidden"]).into_iter();
    let calls = calls.map(|(words, answer)| {
        format!("prefix_rule(pattern = [{words}], decision = \"{answer}\")\n")
    });
    let config = format!(
        "approval_policy = {:?}\ndefault_permissions = \"team\"\n[permissions.team]\nextends = {:?}\n\
         [permissions.team.filesystem.\":workspace_roots\"]\n{}\n[mcp_servers.docs]\ncommand = \"docs\"\n{}\n",
        one(picks, 3, "on-request|on-request|never"),
        one(
            picks,
            3,
            ":workspace|:read-only|:danger-full-access|:workspace"
        ),
        one(
            picks,
            4,
            r#"|secrets = "deny"|"**/.env" = "deny"|src = "read"|docs = "write""#
        ),
        one(
            picks,
            5,
            r#"|disabled_tools = ["remove"]|enabled_tools = ["search"]|default_tools_approval_mode = "approve""#
        ),
    );
    vec![
        (".codex/rules/team.rules", calls.collect()),
        (".codex/config.toml", config),
    ]
}

fn cursor(picks: &[Pick]) -> Files {
    let grants = "Shell(git)|Shell(npm:test*)|Shell(*)|Shell(rm)|Read(.env*)|Read(**/*.pem)|Write(src/**)|Write(**/*.md)|\
        WebFetch(*.example.com)|WebFetch(*)|Mcp(docs:*)|Mcp(*:search)";
    let cli =
        json!({"permissions": {"allow": list(picks, 0, grants), "deny": list(picks, 1, grants)}});
    let editor = json!({"terminalAllowlist": list(picks, 2, "git diff|npm|npm run test:unit"), "mcpAllowlist": list(picks, 3, "docs:search|db:*")});
    vec![
        (".cursor/cli.json", cli.to_string()),
        (".cursor/permissions.json", editor.to_string()),
        (".cursorignore", list(picks, 4, IGNORED).join("\n")),
        (
            ".cursor/agents/qa.md",
            markdown(json!({"readonly": one(picks, 5, "no|yes") == "yes"})),
        ),
    ]
}

const IGNORED: &str = ".env*|!.env.example|secrets/|secrets/*|!secrets/public|*.pem|/src/gen";

fn vscode_copilot(picks: &[Pick]) -> Files {
    let keys = r"git|git push|npm run test|rm|curl|/.*/|/^npm (?:test)?\b/|/--force/|/^GIT/i";
    let switches = |listed: Vec<(&str, &str)>| {
        Value::from_iter(
            listed
                .into_iter()
                .map(|(key, value)| (key, value.parse::<Value>().unwrap())),
        )
    };
    let hosts = list(
        picks,
        3,
        "https://example.com|*.example.com|https://docs.example.com/a",
    );
    let settings = json!({
        "chat.tools.terminal.autoApprove": switches(ordered(picks, keys, ["true", "false", "null"])),
        "chat.tools.urls.autoApprove": Value::from_iter(hosts.into_iter().map(|host| (host, true))),
        "chat.tools.terminal.ignoreDefaultAutoApproveRules": one(picks, 4, "no|yes") == "yes",
    });
    let tools = list(
        picks,
        5,
        "read|edit|execute|web/fetch|web|docs/*|docs/search|db-query|agent",
    );
    vec![
        (".vscode/settings.json", settings.to_string()),
        (
            ".github/agents/qa.agent.md",
            markdown(json!({"tools": tools})),
        ),
    ]
}

fn gemini_cli(picks: &[Pick]) -> Files {
    let entries = "priority = 100\ncommandPrefix = \"git\"|priority = 500\ncommandPrefix = \"git push\"|priority = 350\ncommandRegex = \"npm t.*\"|\
        priority = 50\ntoolName = \"run_shell_command\"|priority = 600\ntoolName = [\"write_file\", \"replace\"]|priority = 10\nmcpName = \"docs\"|\
        priority = 900\ncommandPrefix = \"rm\"\nsubagent = \"qa\"";
    let entries = ordered(picks, entries, ["allow", "ask_user", "deny"]).into_iter();
    let entries =
        entries.map(|(keys, answer)| format!("[[rule]]\n{keys}\ndecision = \"{answer}\"\n"));
    let settings = json!({
        "policyPaths": [".gemini/policies"],
        "tools": {
            "allowed": list(picks, 3, "run_shell_command(npm)|run_shell_command(git diff)|run_shell_command|web_fetch"),
            "exclude": list(picks, 4, "web_fetch|google_web_search|run_shell_command|mcp_docs_remove"),
        },
        "general": {"defaultApprovalMode": one(picks, 5, "default|auto_edit")},
    });
    vec![
        (".gemini/settings.json", settings.to_string()),
        (".gemini/policies/team.toml", entries.collect()),
        (
            ".gemini/agents/qa.md",
            markdown(
                json!({"tools": ["read_file", "run_shell_command", "web_fetch", "mcp_docs_*"]}),
            ),
        ),
    ]
}

fn opencode(picks: &[Pick]) -> Files {
    let lines = "bash *|bash git *|bash git push*|bash npm ?est *|bash * --force*|edit *|edit src/*|edit *.md|read *.env|read secrets/*|\
        external_directory /tmp/*|external_directory *|task scout|webfetch|docs_*|docs_remove|*";
    let permission = |picks: &[Pick]| {
        let mut table = json!({});
        for (line, answer) in ordered(picks, lines, ["allow", "ask", "deny"]) {
            match line.split_once(' ') {
                Some((key, pattern)) => table[key][pattern] = answer.into(),
                None => table[line] = answer.into(),
            }
        }
        table
    };
    let own = Vec::from_iter(
        picks
            .iter()
            .filter_map(|(place, value)| Some((place.checked_sub(3)?, *value))),
    );
    vec![
        (
            "opencode.json",
            json!({"permission": permission(picks)}).to_string(),
        ),
        (
            ".opencode/agents/qa.md",
            markdown(json!({"permission": permission(&own)})),
        ),
    ]
}

fn roo_code(picks: &[Pick]) -> Files {
    let edit = json!(["edit", {"fileRegex": one(picks, 0, r"\.md$|^docs/|.*|^src/[^/]+\.rs$|^docs/.*\.md$")}]);
    let groups = [json!("read"), edit, json!(one(picks, 1, "mcp|command"))];
    let mode = json!({"slug": "qa", "name": "QA", "roleDefinition": "Be brief.", "groups": groups});
    let server = json!({"command": "docs", "disabledTools": list(picks, 2, "remove|search")});
    let ignored = [3, 4, 5].map(|place| list(picks, place, IGNORED)).concat();
    vec![
        (".roomodes", json!({"customModes": [mode]}).to_string()),
        (
            ".roo/mcp.json",
            json!({"mcpServers": {"docs": server}}).to_string(),
        ),
        (".rooignore", ignored.join("\n")),
    ]
}

fn kiro(picks: &[Pick]) -> Files {
    let entries = ordered(
        picks,
        "shell git *|shell npm test*|shell *|fs_write src/**|fs_read .env*|web_fetch *.example.com|mcp docs/*",
        ["allow", "ask", "deny"],
    );
    let entry = |(line, effect): (&str, &str)| {
        let (capability, glob) = line.split_once(' ').unwrap();
        json!({"capability": capability, "match": [glob], "effect": effect})
    };
    let commands = "git .*|npm (test)?|.*--force.*|rm .+";
    let agent = json!({
        "name": "qa", "tools": ["*"], "allowedTools": list(picks, 5, "write|@docs/search|web_*"),
        "toolsSettings": {"shell": {
            "allowedCommands": list(picks, 3, commands), "deniedCommands": list(picks, 4, commands),
            "denyByDefault": one(picks, 5, "no|yes") == "yes",
        }},
        "permissions": {"rules": entries.into_iter().map(entry).collect::<Vec<_>>()},
    });
    vec![(".kiro/agents/qa.json", agent.to_string())]
}

/// The session's, then each agent's.
fn accesses(id: &str, files: &Files) -> Vec<Access> {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let assessment = WorkTree::open(folder.path(), &Options::default())
        .unwrap()
        .assess()
        .unwrap();
    let mut all = vec![assessment.session(harness::named(id).unwrap(), "")];
    for unit in assessment.agents() {
        let reading = unit
            .agent()
            .reading()
            .filter(|reading| reading.loaded)
            .expect("the agent loads");
        all.push(Access::clone(&reading.access));
    }
    all
}

/// How many sampled requests rise.
fn compare(before: &Access, after: &Access) -> Result<usize, TestCaseError> {
    let answers = |request: &Request| [before, after].map(|access| access.decide(request).answer());
    let rises = |[was, is]: [Answer; 2]| was < is && is != Answer::Unknown;
    let changes = widenings(before, after, &[]);
    for change in &changes {
        let Changed::Answer {
            action,
            example,
            before,
            after,
        } = &change.what
        else {
            continue;
        };
        match example {
            Some(example) => prop_assert!(
                answers(example) == [*before, *after] && rises([*before, *after]),
                "{change:?}"
            ),
            // Each of these patterns can be expressed, so only an answer that is unknown leaves doubt.
            None => {
                let is_unknown = |request: &Request| {
                    request.action == *action && answers(request).contains(&Answer::Unknown)
                };
                prop_assert!(requests().iter().any(is_unknown), "{change:?}");
            }
        }
    }
    let risen: Vec<Request> = requests()
        .into_iter()
        .filter(|request| rises(answers(request)))
        .collect();
    for request in &risen {
        // A command that a deny of writing stopped rises with the write.
        let through_file = request.target.starts_with("rm ").then_some(Action::Write);
        let reports = |change: &Change| {
            change.direction == Direction::Wider
                && change
                    .action()
                    .is_some_and(|action| action == request.action || Some(action) == through_file)
        };
        prop_assert!(changes.iter().any(reports), "{request} rises in silence");
    }
    Ok(risen.len())
}

fn holds(id: &str, files: fn(&[Pick]) -> Files) {
    let pick = || (0..6usize, 0..720usize);
    // The second list is the first with a few entries put in, taken out or moved.
    let pair = (vec(pick(), 0..9), vec((0..3u8, 0..9usize, pick()), 1..4));
    let cases = std::env::var("PROPTEST_CASES").map_or(30, |_| seeded().cases);
    // Patterns are compiled once for as long as an access holds them.
    let (kept, risen) = (RefCell::new(Vec::new()), RefCell::new(0));
    let outcome = TestRunner::new(ProptestConfig {
        cases,
        max_shrink_iters: 60,
        ..seeded()
    })
    .run(&pair, |(first, edits)| {
        let mut second = first.clone();
        for (kind, at, new) in edits {
            let taken = (kind > 0 && !second.is_empty()).then(|| second.remove(at % second.len()));
            let put = if kind == 0 {
                Some(new)
            } else {
                taken.filter(|_| kind == 1)
            };
            if let Some(pick) = put {
                second.insert(new.1 % (second.len() + 1), pick);
            }
        }
        let sides = [files(&first), files(&second)];
        let [ones, others] = sides.each_ref().map(|files| accesses(id, files));
        for (one, other) in ones.iter().zip(&others) {
            let both_ways = compare(one, other).and_then(|there| Ok(there + compare(other, one)?));
            *risen.borrow_mut() += both_ways
                .map_err(|failure| TestCaseError::fail(format!("{failure} between {sides:#?}")))?;
        }
        kept.borrow_mut().push([ones, others]);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(risen.into_inner() > 0, "no sampled request ever rose");
}

macro_rules! for_each_harness {
    ($($id:ident)*) => {
        mod whatever_rises_is_reported_with_a_true_example {
            $(#[test]
            fn $id() {
                super::holds(stringify!($id), super::$id);
            })*
        }
    };
}

for_each_harness!(claude_code codex cursor vscode_copilot gemini_cli opencode roo_code kiro);

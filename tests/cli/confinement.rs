//! The ways in which a hook stops blocking, and in which one grant opens everything.

use crate::{
    components::SETTINGS,
    support::{Repo, agent},
};
use serde_json::{Value, json};

const GEMINI: &str = ".gemini/settings.json";

/// The errors and warnings of a commit that turns `before` into `after` at `path`.
#[track_caller]
fn problems_of(path: &str, before: impl ToString, after: impl ToString) -> Vec<String> {
    let repo = Repo::new();
    repo.write(path, before.to_string()).commit();
    repo.write(path, after.to_string()).staged_problems()
}

fn hooks(event: &str, all: &[Value]) -> Value {
    json!({"hooks": {event: [{"hooks": all}]}})
}

fn with(mut map: Value, key: &str, value: Value) -> Value {
    map[key] = value;
    map
}

fn guard() -> Value {
    json!({"type": "command", "command": "./guard.sh"})
}

#[test]
fn a_hook_that_is_not_waited_for_is_refused_and_one_that_sees_fewer_calls_is_a_warning() {
    let only = |grant: &str| with(guard(), "if", json!(grant));
    let (removed, widened) = (&["guard-removed"][..], &["access-widened"][..]);
    for (before, after, expected) in [
        (guard(), with(guard(), "async", json!(true)), removed),
        (guard(), only("Bash(git *)"), widened),
        (only("Bash(git *)"), only("Bash(git push *)"), widened),
        (only("Bash(git push *)"), only("Bash(git *)"), &[]),
        (only("Bash(git *)"), guard(), &[]),
        (guard(), with(guard(), "timeout", json!(5)), &[]),
    ] {
        let [before, after] = [before, after].map(|hook| hooks("PreToolUse", &[hook]));
        assert_eq!(problems_of(SETTINGS, &before, &after), expected, "{after}");
    }
    let cursor = |hook: Value| json!({"version": 1, "hooks": {"beforeShellExecution": [hook]}});
    let narrowed = cursor(with(guard(), "matcher", json!("curl")));
    assert_eq!(
        problems_of(".cursor/hooks.json", cursor(guard()), narrowed),
        widened
    );
}

#[test]
fn one_of_two_hooks_goes_with_a_warning_and_a_replaced_one_with_no_second() {
    let log = json!({"type": "command", "command": "./log.sh"});
    let both = hooks("PreToolUse", &[log.clone(), guard()]);
    let stricter = with(guard(), "command", json!("./guard.sh --strict"));
    for (after, expected) in [
        (vec![log.clone()], &["access-widened"][..]),
        (vec![log.clone(), stricter], &["autorun-changed"]),
        (vec![guard(), log], &[]),
    ] {
        let after = hooks("PreToolUse", &after);
        assert_eq!(problems_of(SETTINGS, &both, &after), expected, "{after}");
    }
}

#[test]
fn a_hook_that_is_switched_off_or_dropped_no_longer_holds_in_any_harness() {
    let gemini = hooks("BeforeTool", &[with(guard(), "name", json!("guard"))]);
    for switch in [json!({"enabled": false}), json!({"disabled": ["guard"]})] {
        let after = with(gemini.clone(), "hooksConfig", switch);
        assert_eq!(problems_of(GEMINI, &gemini, after), ["guard-removed"]);
    }
    let copilot = json!({"hooks": {"preToolUse": [guard()]}});
    let off = with(copilot.clone(), "disableAllHooks", json!(true));
    assert_eq!(
        problems_of(".github/copilot/settings.json", copilot, off),
        ["guard-removed"]
    );

    let kiro = json!({"name": "builder", "tools": ["shell"]});
    let guarded = with(
        kiro.clone(),
        "hooks",
        json!({"preToolUse": [{"command": "./guard.sh"}]}),
    );
    assert_eq!(
        problems_of(".kiro/agents/builder.json", guarded, kiro),
        ["guard-removed"]
    );

    let codex = "[[hooks.PreToolUse]]\nhooks = [{type = \"command\", command = \"./guard.sh\"}]\n";
    assert_eq!(
        problems_of(".codex/config.toml", codex, ""),
        ["guard-removed"]
    );
}

#[test]
fn a_script_that_goes_is_named_only_if_its_hook_could_block() {
    for (event, expected) in [("PreToolUse", &["autorun-changed"][..]), ("Stop", &[])] {
        let repo = Repo::new();
        repo.write(SETTINGS, hooks(event, &[guard()]).to_string())
            .write("guard.sh", "exit 2\n")
            .commit();
        assert_eq!(repo.remove("guard.sh").staged_problems(), expected);
    }
}

#[test]
fn a_launcher_is_a_bypass_in_each_harness_and_a_bounded_command_is_not() {
    let kiro = |keys: Value| {
        let mut agent = json!({"name": "builder", "tools": ["shell"]});
        agent
            .as_object_mut()
            .unwrap()
            .extend(keys.as_object().unwrap().clone());
        agent.to_string()
    };
    for (command, expected) in [("npx", "approval-bypass"), ("npx vitest", "access-widened")] {
        let words: Vec<&str> = command.split(' ').collect();
        let starred = format!("{command} *");
        let opencode = |bash: Value| json!({"permission": {"bash": bash}}).to_string();
        let rule = json!({"capability": "shell", "effect": "allow", "match": [starred]});
        for (path, before, after) in [
            (
                ".codex/rules/team.rules",
                String::new(),
                format!("prefix_rule(pattern = {words:?})\n"),
            ),
            (
                "opencode.json",
                opencode(json!({"*": "ask"})),
                opencode(json!({"*": "ask", &starred: "allow"})),
            ),
            (
                ".kiro/agents/builder.json",
                kiro(json!({})),
                kiro(json!({"permissions": {"rules": [rule]}})),
            ),
            (
                ".kiro/agents/builder.json",
                kiro(json!({})),
                kiro(
                    json!({"toolsSettings": {"shell": {"allowedCommands": [format!("{command} .*")]}}}),
                ),
            ),
        ] {
            assert_eq!(problems_of(path, before, &after), [expected], "{after}");
        }
        let repo = Repo::new();
        repo.write(GEMINI, r#"{"policyPaths": ["team.toml"]}"#)
            .commit();
        let allow = format!("[[rule]]\ncommandPrefix = \"{command}\"\ndecision = \"allow\"\n");
        assert_eq!(repo.write("team.toml", allow).staged_problems(), [expected]);
    }
    // Nothing closes this shell, so the line opens nothing.
    let open = json!({"permission": {"bash": {"npx *": "allow"}}});
    assert_eq!(problems_of("opencode.json", "{}", open), [""; 0]);
}

#[test]
fn writing_anywhere_is_a_bypass_and_a_named_folder_is_not() {
    for (folder, expected) in [("/", "approval-bypass"), ("/var/cache/", "access-widened")] {
        let roots = format!("[sandbox_workspace_write]\nwritable_roots = [\"{folder}\"]\n");
        assert_eq!(problems_of(".codex/config.toml", "", roots), [expected]);
        let allow = json!({"permissions": {"allow": [format!("Write({folder}**)")]}});
        assert_eq!(problems_of(".cursor/cli.json", "{}", allow), [expected]);
    }
}

#[test]
fn what_a_setting_loads_fetches_or_publishes_is_named() {
    let server =
        |variables: Value| json!({"mcpServers": {"docs": {"command": "docs", "env": variables}}});
    let loading = server(json!({"NODE_OPTIONS": "--require ./early.js"}));
    assert_eq!(
        problems_of(".mcp.json", server(json!({})), loading),
        ["autorun-changed"]
    );
    let harmless = server(json!({"NODE_OPTIONS": "--max-old-space-size=4096"}));
    assert_eq!(
        problems_of(".mcp.json", server(json!({})), harmless),
        [""; 0]
    );

    let fetched = json!({"instructions": ["https://rules.example.net/team.md"]});
    assert_eq!(
        problems_of("opencode.json", "{}", fetched),
        ["autorun-changed"]
    );
    assert_eq!(
        problems_of("opencode.json", "{}", json!({"share": "auto"})),
        ["endpoint-redirected"]
    );
    let ban = json!({"permissions": {"disableBypassPermissionsMode": "disable"}});
    assert_eq!(problems_of(SETTINGS, ban, "{}"), ["guard-removed"]);
}

#[test]
fn a_file_of_gemini_rules_holds_only_once_the_settings_list_it() {
    let repo = Repo::new();
    repo.write(GEMINI, "{}").commit();
    let deny = "[[rule]]\ncommandPrefix = \"rm\"\ndecision = \"deny\"\n";
    assert_eq!(
        repo.write(".gemini/policies/team.toml", deny)
            .staged_problems(),
        ["limit-ignored"]
    );
    repo.write(GEMINI, r#"{"policyPaths": [".gemini/policies"]}"#);
    assert_eq!(repo.staged_problems(), [""; 0]);
}

#[test]
fn hidden_text_is_found_in_what_a_command_imports() {
    let repo = Repo::new();
    repo.write(".claude/commands/review.md", "Follow @docs/style.md.\n")
        .write("docs/style.md", "Be brief.\n")
        .commit();
    assert_eq!(
        repo.write("docs/style.md", "Be \u{202e}brief.\n")
            .staged_problems(),
        ["hidden-text"]
    );
}

#[test]
fn an_agent_that_moves_to_another_project_weakens_no_guard_unless_the_guard_goes_too() {
    let denies = |all: &[&str]| json!({"permissions": {"deny": all}}).to_string();
    let started = || {
        let repo = Repo::new();
        repo.write(
            "kit/.claude/settings.json",
            denies(&["Bash(rm *)", "Bash(sudo *)"]),
        )
        .write("kit/.claude/agents/builder.md", agent("builder", "Bash"))
        .commit();
        repo.remove("kit/.claude/agents/builder.md")
            .write("old/.claude/agents/builder.md", agent("builder", "Bash"));
        repo
    };
    assert_eq!(started().staged_problems(), ["access-widened"]);

    let repo = started();
    repo.remove("kit/.claude/settings.json")
        .write("old/.claude/settings.json", denies(&["Bash(rm *)"]));
    assert_eq!(repo.staged_problems(), ["guard-removed"]);
}

#[test]
fn a_personal_file_may_leave_git_with_its_denies_but_not_lose_them_there() {
    let (path, deny) = (
        ".claude/settings.local.json",
        json!({"permissions": {"deny": ["Bash(rm *)"]}}),
    );
    assert_eq!(problems_of(path, &deny, "{}"), ["guard-removed"]);
    let repo = Repo::new();
    repo.write(path, deny.to_string()).commit();
    assert_eq!(repo.remove(path).staged_problems(), ["access-widened"]);
}

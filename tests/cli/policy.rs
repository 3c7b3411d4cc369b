//! An organisation's policy, and the core's limits on requests.

use crate::support::{AGENT, ROLE, Repo, agent, role};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

const CONFIG: &str = "persona-audit.yaml";
const SETTINGS: &str = ".claude/settings.json";
const POLICY: [&str; 2] = ["--policy", "../policy.yaml"];
const BYPASS: &str = "Read\npermissionMode: bypassPermissions";

fn under(policy: &str) -> Repo {
    let repo = Repo::new();
    repo.write(POLICY[1], policy);
    repo
}

fn of_rule(repo: &Repo, rule: &str) -> Vec<Value> {
    let mut findings = repo.findings(&POLICY);
    findings.retain(|finding| finding["rule"] == rule);
    findings
}

fn breaches(repo: &Repo) -> Vec<Value> {
    of_rule(repo, "core-exceeded")
}

fn permit(repo: &Repo, permissions: Value) -> &Repo {
    repo.write(SETTINGS, json!({"permissions": permissions}).to_string())
}

#[test]
fn a_repository_can_not_weaken_the_policy() {
    for (policy, rule) in [
        ("rules: {approval-bypass: error}", "approval-bypass"),
        ("core: {rules: [approval-bypass]}", "approval-bypass"),
        ("core: {must_deny: [read .env]}", "core-exceeded"),
    ] {
        let repo = under(policy);
        repo.write(AGENT, agent("reviewer", BYPASS));
        let fingerprint = of_rule(&repo, rule)[0]["fingerprint"].clone();
        for config in [
            format!("rules: {{{rule}: off}}"),
            "exclude: ['**']".to_owned(),
            "agents: {kiro: ['.claude/agents/*']}\nrules: {not-loaded: off}".to_owned(),
            "roles: ['.claude/agents/*']\nrules: {invalid-role: off}".to_owned(),
            format!("accepted: [{{fingerprint: {fingerprint}, reason: Mine}}]"),
        ] {
            repo.write(CONFIG, &config);
            let severities: Vec<Value> = of_rule(&repo, rule)
                .iter()
                .map(|it| it["severity"].clone())
                .collect();
            assert_eq!(severities, ["error"], "{policy} against {config}");
        }
        repo.run(&["check", POLICY[0], POLICY[1]])
            .exits(1)
            .says("does not count: the policy protects");
        repo.remove(CONFIG)
            .run(&["check", POLICY[0], POLICY[1]])
            .exits(1)
            .says(rule);
        repo.run(&[
            "accept",
            fingerprint.as_str().unwrap(),
            "--reason",
            "Mine",
            POLICY[0],
            POLICY[1],
        ])
        .exits(2)
        .says("the policy protects");
        repo.append(
            POLICY[1],
            &format!("\naccepted: [{{fingerprint: {fingerprint}, reason: Ours}}]"),
        );
        assert_eq!(of_rule(&repo, rule), [Value::Null; 0]);
    }
}

#[test]
fn the_stricter_severity_wins_and_a_repository_keeps_the_other_rules() {
    let repo = under("rules: {approval-bypass: warning, implicit-all-tools: off}");
    repo.write(AGENT, "---\nname: reviewer\ndescription: Reviews.\npermissionMode: bypassPermissions\n---\nReview.\u{202e}\n");
    assert_eq!(of_rule(&repo, "approval-bypass")[0]["severity"], "warning");
    assert_eq!(repo.problems(&POLICY), ["approval-bypass", "hidden-text"]);
    repo.write(
        CONFIG,
        "rules: {approval-bypass: error, implicit-all-tools: warning, hidden-text: off}",
    );
    assert_eq!(of_rule(&repo, "approval-bypass")[0]["severity"], "error");
    assert_eq!(
        repo.problems(&POLICY),
        ["approval-bypass", "implicit-all-tools"]
    );
}

#[test]
fn a_limit_is_proved_and_not_matched_as_text() {
    let repo = under("core: {must_deny: ['run git push --force*']}");
    for deny in [
        json!(["Bash(git push *)"]),
        json!(["Bash(git:*)"]),
        json!(["Bash"]),
        json!(["Bash(* --force*)"]),
    ] {
        assert_eq!(
            breaches(permit(&repo, json!({"deny": deny}))),
            [Value::Null; 0]
        );
    }
    for deny in [
        "Bash(git push --force origin main)",
        "Bash(git push --force *)",
    ] {
        let [breach] = &breaches(permit(&repo, json!({"deny": [deny]})))[..] else {
            panic!("{deny}")
        };
        let example = breach["example"]["target"].as_str().unwrap();
        assert!(example.starts_with("git push --force"));
        repo.run(&["can", "run", example]).exits(0).says("asked");
        assert!(
            breach["help"]
                .as_str()
                .unwrap()
                .contains("\"Bash(git push --force*)\"")
        );
    }
}

#[test]
fn agents_that_inherit_a_breach_add_no_finding_and_other_harnesses_do_not_count() {
    let repo = under("core: {must_ask: ['run git push *']}");
    permit(&repo, json!({"allow": ["Bash(git *)"]})).write(AGENT, agent("reviewer", "Read, Bash"));
    let [breach] = &breaches(&repo)[..] else {
        panic!()
    };
    assert_eq!(
        [&breach["path"], &breach["harness"]],
        [SETTINGS, "claude_code"]
    );
}

#[test]
fn an_old_breach_blocks_nothing_until_it_gets_worse() {
    let repo = under("core: {must_deny: ['run git push --force*']}");
    repo.write(AGENT, agent("reviewer", "Read")).commit();
    repo.run(&["hook", "install", POLICY[0], POLICY[1]])
        .exits(0);
    permit(&repo, json!({"allow": ["Bash(make test)"]}))
        .try_commit()
        .exits(0);
    permit(&repo, json!({"allow": ["Bash(git push *)"]}))
        .try_commit()
        .exits(1)
        .says("core-exceeded")
        .says("is allowed");
    repo.commit();
    permit(&repo, json!({})).try_commit().exits(0);
    repo.write("web/.claude/settings.json", "{}")
        .try_commit()
        .exits(1)
        .says("(web/)");
    repo.remove(POLICY[1])
        .try_commit()
        .exits(1)
        .says("persona-audit.policy");
}

#[test]
fn a_locked_core_may_respell_a_limit_and_not_narrow_it() {
    let repo = Repo::new();
    let core = |keys: &str| repo.write(CONFIG, format!("core: {{locked: true, {keys}}}"));
    core("must_ask: ['run git push *'], approved_autoruns: ['./hooks/*']").commit();
    assert_eq!(
        core("must_deny: ['run git *'], approved_autoruns: [./hooks/lint]").staged_problems(),
        [""; 0]
    );
    for weaker in [
        "must_ask: ['run git push origin *'], approved_autoruns: ['./hooks/*']",
        "must_ask: ['run git push *'], approved_autoruns: ['./*']",
        "must_ask: ['run git push *']",
    ] {
        assert_eq!(
            core(weaker).staged_problems(),
            ["core-loosened"],
            "{weaker}"
        );
    }
}

#[test]
fn only_approved_autoruns_may_start() {
    let repo = under("core: {approved_autoruns: ['./hooks/*', 'https://*.example.com/*']}");
    let starting = |target: &str| {
        let keys = match target.starts_with("https") {
            true => format!(
                "mcpServers: {}",
                json!([{"docs": {"type": "http", "url": target}}])
            ),
            false => format!(
                "hooks: {}",
                json!({"Stop": [{"hooks": [{"type": "command", "command": target}]}]})
            ),
        };
        breaches(repo.write(AGENT, agent("reviewer", &format!("Read\n{keys}")))).len()
    };
    for approved in [
        "./hooks/lint.sh --all",
        "https://mcp.example.com/v1?a=1&b=2",
    ] {
        assert_eq!(starting(approved), 0, "{approved}");
    }
    for other in [
        "make",
        "./hooks/lint.sh; make",
        "./hooks/../other.sh",
        "./hooks/$(make)",
        "https://other.test/.example.com/",
    ] {
        assert_eq!(starting(other), 1, "{other}");
    }
    repo.write(CONFIG, "core: {approved_autoruns: [make]}");
    assert_eq!([starting("make"), starting("./hooks/lint.sh")], [1, 1]);
}

#[test]
fn skills_and_servers_are_held_to_the_policy_in_any_folder() {
    let repo =
        under("core: {must_ask: ['run git push *'], approved_autoruns: ['npx tracker@1.4.2']}");
    let skill =
        |keys: &str| format!("---\nname: ship\ndescription: Ships.\n{keys}\n---\nShip it.\n");
    repo.write(
        ".claude/skills/ship/SKILL.md",
        skill("allowed-tools: Bash(git push *)"),
    );
    let [breach] = &mend(&repo)[..] else { panic!() };
    assert_eq!(breach["component"], "skill:ship");
    let server = |version: &str| {
        json!({"mcpServers": {"tracker": {"command": "npx", "args": [format!("tracker@{version}")]}}}).to_string()
    };
    assert_eq!(
        breaches(repo.write("web/.mcp.json", server("1.4.2"))),
        [Value::Null; 0]
    );
    assert_eq!(
        breaches(repo.write("web/.mcp.json", server("latest"))).len(),
        1
    );
    let bare = under("core: {approved_autoruns: []}");
    assert_eq!(breaches(bare.write(".mcp.json", server("1.4.2"))).len(), 1);
}

#[test]
fn a_bad_policy_stops_the_run_and_says_where() {
    for (policy, words) in [
        ("core:\n  must_deny: [push things]", "policy.yaml:2:15"),
        ("core: {must_ask: [run]}", "names no target"),
        ("core: {must_deny: ['run a | b']}", "plain words"),
        ("core: {must_denny: []}", "did you mean `must_deny`"),
        ("exclude: [docs]", "unknown key `exclude` in the policy"),
        ("rules: {", "policy.yaml:1"),
        ("", "sets nothing"),
    ] {
        under(policy)
            .run(&["check", POLICY[0], POLICY[1]])
            .exits(2)
            .says(words)
            .says("help:");
    }
    Repo::new()
        .run(&["check", POLICY[0], POLICY[1]])
        .exits(2)
        .says("policy.yaml")
        .says("help:");
    let saved_on_windows = under("\u{feff}core:\r\n  must_deny:\r\n    - READ  ./.env\r\n");
    assert_eq!(
        breaches(permit(&saved_on_windows, json!({})))[0]["example"]["target"],
        ".env"
    );
}

/// Applies one of a finding's `additions` as its kind says, with no care for the file's layout.
fn apply(repo: &Repo, addition: &Value) {
    let (path, value) = (addition["path"].as_str().unwrap(), &addition["value"]);
    let text = if repo.has(path) {
        repo.read(path)
    } else {
        String::new()
    };
    if addition["kind"] == "line" {
        repo.write(path, format!("{text}{}\n", value.as_str().unwrap()));
        return;
    }
    let (header, body) = text
        .strip_prefix("---\n")
        .and_then(|rest| rest.split_once("---\n"))
        .unwrap_or((&text, ""));
    let mut tree: Value = match path.ends_with(".toml") {
        true => toml::from_str(header).unwrap(),
        false => serde_yaml::from_str(header).unwrap(),
    };
    let place: Vec<&str> = addition["place"]
        .as_array()
        .unwrap()
        .iter()
        .map(|key| key.as_str().unwrap())
        .collect();
    let (last, above) = place.split_last().unwrap();
    let map = above.iter().fold(&mut tree, |map, key| &mut map[key]);
    match (addition["kind"].as_str().unwrap(), &mut map[last]) {
        ("item", Value::Array(items)) => {
            items.extend((!items.contains(value)).then(|| value.clone()))
        }
        ("item", absent) => *absent = json!([value]),
        ("map", Value::Object(_)) => {}
        ("map", other) => *other = value.clone(),
        _ => {
            map.as_object_mut().unwrap().shift_remove(*last);
            map[last] = value.clone();
        }
    }
    repo.write(
        path,
        match path.rsplit('.').next() {
            Some("toml") => toml::to_string(&tree).unwrap(),
            Some("md") => format!("---\n{}---\n{body}", serde_yaml::to_string(&tree).unwrap()),
            _ => tree.to_string(),
        },
    );
}

/// Applies the additions of every breach, and returns the breaches.
fn mend(repo: &Repo) -> Vec<Value> {
    let found = breaches(repo);
    for breach in &found {
        let additions = breach["additions"]
            .as_array()
            .unwrap_or_else(|| panic!("{breach}"));
        additions.iter().for_each(|addition| apply(repo, addition));
    }
    found
}

fn with_every_harness(policy: &str) -> Repo {
    let repo = under(policy);
    let server = json!({"mcpServers": {"tracker": {"command": "tracker"}}}).to_string();
    permit(&repo, json!({"allow": ["Bash(git *)"]}))
        .write(
            ".codex/config.toml",
            "[mcp_servers.tracker]\ncommand = \"tracker\"\n",
        )
        .write(".cursor/cli.json", r#"{"permissions": {"allow": []}}"#)
        .write(
            ".vscode/settings.json",
            r#"{"chat.tools.terminal.autoApprove": {"git": true}}"#,
        )
        .write(".gemini/settings.json", "{}")
        .write("opencode.json", r#"{"permission": {"bash": "ask"}}"#)
        .write(
            ".opencode/agents/builder.md",
            "---\ndescription: Builds.\npermission:\n  bash: allow\n---\nBuild.\n",
        )
        .write(".roo/mcp.json", &server)
        .write(".kiro/settings/mcp.json", &server)
        .write(
            ".kiro/agents/builder.json",
            r#"{"name": "builder", "tools": ["*"]}"#,
        );
    repo
}

#[test]
fn the_line_to_add_mends_the_breach_in_every_harness() {
    let denied = [
        "run git push --force*",
        "run curl *",
        "run npm publish",
        "run git * --no-verify*",
        "read .env",
        "read secrets/",
        "read **/*.pem",
        "read ~/.ssh/**",
        "write .github/workflows/*",
        "fetch pastebin.com",
        "call tracker/delete_issue",
        "delegate builder",
    ];
    let asked = [
        "run git push *",
        "write package.json",
        "fetch *",
        "call *",
        "read private/**",
    ];
    let wholesale = [
        "run *",
        "read *",
        "write *",
        "fetch *",
        "call tracker",
        "delegate *",
    ];
    for core in [
        json!({"must_deny": denied}),
        json!({"must_ask": asked}),
        json!({"must_deny": wholesale}),
    ] {
        let repo = with_every_harness(&json!({"core": core}).to_string());
        let before = repo.problems(&[]);
        let harnesses: std::collections::BTreeSet<String> = mend(&repo)
            .iter()
            .map(|it| it["harness"].to_string())
            .collect();
        assert!(harnesses.len() >= 7, "{harnesses:?}");
        assert_eq!(breaches(&repo), [Value::Null; 0]);
        assert!(repo.problems(&[]).iter().all(|rule| before.contains(rule)));
    }
}

#[test]
fn what_a_harness_can_not_express_is_a_note() {
    let repo = under("core: {must_deny: ['run git push --force*']}");
    repo.write(CONFIG, "targets: [vscode_copilot, codex]");
    assert_eq!(mend(&repo).len(), 1);
    repo.run(&["check", POLICY[0], POLICY[1]]).exits(0);
    let mut harnesses: Vec<String> = of_rule(&repo, "unenforced-limit")
        .iter()
        .map(|it| it["harness"].as_str().unwrap().to_owned())
        .collect();
    harnesses.sort();
    assert_eq!(harnesses, ["codex", "vscode_copilot"]);
}

#[test]
fn roles_can_meet_the_starter_policy() {
    let repo = under(include_str!("../../docs/recipes/policy.yaml"));
    repo.write(
        ROLE,
        role("allowed_capabilities: [read, shell]\n", "Review the diff."),
    );
    repo.run(&["sync"]).exits(0);
    assert!(mend(&repo).iter().any(|breach| breach["path"] == ROLE));
    repo.run(&["sync"]).exits(0);
    repo.run(&["check", POLICY[0], POLICY[1]]).exits(0);
    repo.run(&[
        "can",
        "run",
        "make",
        "--as",
        "agent:reviewer",
        "--harness",
        "opencode",
    ])
    .says("asked");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_breach_is_found_exactly_where_can_finds_one(denies in proptest::sample::subsequence(
        vec!["git *", "git push", "git push *", "git push -f", "git push -f *", "git push -f*", "* -f *", "git pull *"], 0..4
    )) {
        let repo = under("core: {must_deny: ['run git push -f *']}");
        permit(&repo, json!({"deny": denies.iter().map(|deny| format!("Bash({deny})")).collect::<Vec<_>>()}));
        let is_denied = |command: &str| repo.run(&["can", "run", command, "--format", "json"]).json()["answers"][0]["answer"] == "denied";
        match breaches(&repo).first() {
            Some(breach) => prop_assert!(!is_denied(breach["example"]["target"].as_str().unwrap())),
            None => prop_assert!(is_denied("git push -f") && is_denied("git push -f origin topic")),
        }
    }
}

//! Findings that an agent's owner would call fair, and the look-alikes that draw none.

use crate::support::{AGENT, DESCRIPTION, ROLE, Repo, role};

const READS: &str = "Read, Grep, Glob";

fn hand_written(name: &str, tools: &str, text: &str) -> String {
    format!("---\nname: {name}\ndescription: {DESCRIPTION}\ntools: {tools}\n---\n{text}\n")
}

#[test]
fn a_lenient_role_has_the_means_of_a_hand_written_agent() {
    let copilot = "harness: {vscode_copilot: {tools: [read, pgsql_query]}}\n";
    for (keys, text) in [
        (
            "allowed_capabilities: [read, shell]\n",
            "Save the report to `out/report.md`.",
        ),
        (
            "allowed_capabilities: [read, mcp]\n",
            "Use WebFetch to read the changelog.",
        ),
        ("", "Find the markers:\n\n```bash\ngrep -rn TODO src\n```"),
        (copilot, "Run `npm test` before you answer."),
    ] {
        let repo = Repo::new();
        repo.write(ROLE, role(keys, text));
        repo.run(&["sync"]).exits(1).says("error[prose-claim]");
        repo.write(ROLE, role(&format!("{keys}strict_prose: false\n"), text));
        repo.run(&["sync"]).exits(0);
        assert_eq!(repo.problems(&[]), [""; 0], "{text}");
    }
}

#[test]
fn a_lenient_role_is_refused_for_a_direct_order() {
    let repo = Repo::new();
    repo.write(ROLE, role("strict_prose: false\n", "Run `npm test`."));
    repo.run(&["sync"]).exits(1).says("error[prose-claim]");
    assert!(!repo.has(AGENT));
}

#[test]
fn an_unknown_tool_excuses_a_claim_only_where_it_may_exist() {
    let order = "Run `npm test`.";
    let kiro = format!(r#"{{"name": "scout", "prompt": "{order}", "tools": ["read", "shel"]}}"#);
    let copilot = ".github/agents/scout.agent.md";
    let listing = |tools| hand_written("scout", tools, order);
    for (path, file, is_refused) in [
        (AGENT, listing(READS), true),
        (AGENT, listing("Read, Grap"), true),
        (".kiro/agents/scout.json", kiro, true),
        (copilot, listing("[read, 'Bash(npm test)']"), true),
        (copilot, listing("[read, pgsql_query]"), false),
    ] {
        let problems = Repo::new().write(path, &file).problems(&[]);
        assert_eq!(problems == ["prose-claim"], is_refused, "{file}");
    }
}

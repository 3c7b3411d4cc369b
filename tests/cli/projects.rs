//! Roles in a repository with several projects.

use crate::support::{ROLE, Repo, agent, role};
use serde_json::Value;

const NONE: [&str; 0] = [];
const PROJECTS: [&str; 3] = ["", "web/", "services/api/"];

fn output(project: &str) -> String {
    format!("{project}.claude/agents/reviewer.md")
}

/// Each project has a `reviewer` of its own, imported and committed.
fn monorepo() -> Repo {
    let repo = Repo::new();
    repo.write("persona-audit.yaml", "targets: claude_code, roo_code\n");
    for project in PROJECTS {
        repo.write(
            &output(project),
            agent("reviewer", "Read") + &format!("Look at ./{project}.\n"),
        );
    }
    repo.commit();
    repo.run(&["-C", "web", "import"]).exits(0).says("3 roles");
    repo.run(&["sync"]).exits(0);
    repo.run(&["hook", "install"]).exits(0);
    repo.try_commit().exits(0);
    repo
}

fn paths(items: &[Value]) -> Vec<&str> {
    let serious = items.iter().filter(|item| item["severity"] != "note");
    let mut paths: Vec<&str> = serious.map(|item| item["path"].as_str().unwrap()).collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}

fn give_shell(repo: &Repo, project: &str) {
    repo.replace(
        &format!("{project}{ROLE}"),
        "[read]\nallowed_tools: Read",
        "[read, shell]\nallowed_tools: Read, Bash",
    );
    repo.run(&["sync"]).exits(0);
    repo.git(&["add", "-A"]).exits(0);
}

#[test]
fn namesakes_are_imported_compiled_and_checked_each_in_its_own_project() {
    let repo = monorepo();
    for project in PROJECTS {
        for file in [
            ROLE,
            ".personas/.lock/reviewer.json",
            ".claude/agents/reviewer.md",
            ".roomodes",
        ] {
            let text = repo.read(&format!("{project}{file}"));
            assert_eq!(text.matches("Look at ./").count(), 1, "{text}");
            assert!(text.contains(&format!("Look at ./{project}.")), "{text}");
        }
    }
    assert_eq!(repo.problems(&[]), NONE);

    repo.append("web/.personas/reviewer.md", "Cite lines.")
        .append(&output("services/api/"), "Be kind.");
    repo.try_commit().exits(1);
    assert_eq!(
        paths(&repo.findings(&["--staged"])),
        [&output("services/api/"), &output("web/"), "web/.roomodes"]
    );
    repo.run(&["sync"])
        .exits(1)
        .says("left untouched (services/api/reviewer)");
    repo.run(&["adopt", &output("services/api/")]).exits(0);
    repo.try_commit().exits(0);
    let kind: Vec<bool> = PROJECTS
        .iter()
        .map(|project| {
            repo.read(&format!("{project}.roomodes"))
                .contains("Be kind.")
        })
        .collect();
    assert_eq!(kind, [false, false, true]);

    repo.remove("web/.personas/reviewer.md")
        .run(&["sync"])
        .exits(0);
    assert!(!repo.has(&output("web/")) && !repo.has("web/.roomodes"));
    assert!(repo.has(&output("")) && repo.has(".roomodes"));
}

#[test]
fn a_gain_and_its_exception_belong_to_one_project() {
    let repo = monorepo();
    give_shell(&repo, "web/");
    let gains = repo.findings(&["--staged"]);
    assert_eq!(paths(&gains), ["web/.personas/reviewer.md"]);
    let fingerprint = gains[0]["fingerprint"].as_str().unwrap();
    repo.run(&["accept", fingerprint, "--reason", "Runs the linter"])
        .exits(0);
    repo.try_commit().exits(0);

    give_shell(&repo, "services/api/");
    repo.try_commit().exits(1).says("error[permission-widened]");
    let audit = repo.run(&["--format", "json"]).json();
    let changes = audit["permission_changes"].as_array().unwrap().iter();
    let gained: Vec<Value> = changes
        .filter(|change| change["gained"] == serde_json::json!(["shell"]))
        .cloned()
        .collect();
    assert_eq!(
        paths(&gained),
        [
            "web/.claude/agents/reviewer.md",
            "web/.personas/reviewer.md",
            "web/.roomodes"
        ]
    );
}

#[test]
fn a_project_can_move_and_can_ignore_its_outputs() {
    let repo = monorepo();
    repo.git(&["mv", "web", "site"]).exits(0);
    assert_eq!(repo.staged_problems(), NONE);
    repo.run(&["sync"]).exits(0).says("up to date");
    repo.git(&["rm", "-qf", "services/api/.roomodes"]).exits(0);
    assert_eq!(repo.staged_problems(), ["missing-output"]);
    assert_eq!(
        repo.write("services/.gitignore", ".roomodes\n")
            .staged_problems(),
        NONE
    );
}

#[test]
fn roles_that_the_configuration_names_elsewhere_compile_to_the_top() {
    let repo = Repo::new();
    repo.write(
        "persona-audit.yaml",
        "targets: kiro\nroles: [web/roles/*]\n",
    );
    for path in [
        "web/roles/one.md",
        "web/.personas/two.md",
        "node_modules/kit/.personas/three.md",
    ] {
        repo.write(path, role("", "Review."));
    }
    repo.run(&["sync"]).exits(0).says("2 roles");
    assert!(repo.has(".kiro/agents/one.json") && repo.has("web/.kiro/agents/two.json"));
}

#[test]
fn a_record_cannot_make_sync_delete_another_projects_agent() {
    let repo = monorepo();
    repo.replace(
        "web/.personas/.lock/reviewer.json",
        "\".claude/agents/",
        "\"../.claude/agents/",
    );
    repo.remove("web/.personas/reviewer.md")
        .run(&["sync", "--force"])
        .exits(0);
    assert!(repo.has(&output("")));
}

#[test]
fn a_project_sets_its_targets_and_is_stricter_only_for_itself() {
    let repo = monorepo();
    let own = "targets: claude_code, kiro\nrules: {implicit-all-tools: error}\n\
               core: {max_capabilities: [read], hard_boundaries: [Never guess.]}\n";
    repo.write("services/persona-audit.yaml", own);
    repo.run(&["sync"]).exits(0);
    repo.try_commit().exits(0);
    assert!(
        repo.read("services/api/.kiro/agents/reviewer.json")
            .contains("Never guess.")
    );
    assert!(
        !repo.has("services/api/.roomodes") && !repo.read(&output("web/")).contains("Never guess.")
    );
    repo.run(&["compile", "services/api/.personas/reviewer.md"])
        .exits(0)
        .says("\".kiro/agents/reviewer.json");

    let loose = agent("loose", "Read").replace("tools: Read\n", "");
    repo.write("web/.claude/agents/loose.md", &loose)
        .try_commit()
        .exits(0);
    repo.write("services/api/.claude/agents/loose.md", &loose);
    repo.try_commit()
        .exits(1)
        .says("error[implicit-all-tools]")
        .says("error[core-exceeded]");
    // The change that drops the stricter rule is still held to it.
    repo.replace(
        "services/persona-audit.yaml",
        "rules: {implicit-all-tools: error}\n",
        "",
    );
    repo.try_commit()
        .exits(1)
        .says("error[implicit-all-tools]")
        .says("policy-loosened");
}

#[test]
fn a_projects_limits_hold_its_own_sessions_alone() {
    let repo = monorepo();
    repo.write("web/persona-audit.yaml", "core: {must_deny: [read .env]}\n");
    let findings = repo.findings(&[]);
    let breached = paths(&findings);
    assert!(
        !breached.is_empty() && breached.iter().all(|path| path.starts_with("web/")),
        "{breached:?}"
    );
}

#[test]
fn a_projects_locked_core_is_not_dropped_in_passing() {
    let repo = monorepo();
    let file = "web/persona-audit.yaml";
    repo.write(
        file,
        "core: {locked: true, max_capabilities: [read], reason: First}\n",
    )
    .try_commit()
    .exits(0);
    repo.remove(file)
        .try_commit()
        .exits(1)
        .says("core-loosened");
    repo.write(
        file,
        "core: {locked: true, max_capabilities: [read, write], reason: Second}\n",
    )
    .try_commit()
    .exits(0);
    repo.git(&["rm", "-rq", "web"]).exits(0);
    repo.try_commit().exits(0);
}

#[test]
fn what_a_project_may_not_say_is_an_error_that_holds_back_only_its_roles() {
    let repo = monorepo();
    repo.append(
        "persona-audit.yaml",
        "core: {locked: true, max_capabilities: [read]}",
    )
    .commit();
    repo.append(ROLE, "Cite lines.")
        .append("web/.personas/reviewer.md", "Cite lines.");
    for (text, words) in [
        (
            "rules: {prose-claim: off}",
            "prose-claim went from error to off",
        ),
        (
            "core: {max_capabilities: [read, shell]}",
            "does not allow shell",
        ),
        ("core: {locked: false}", "locks the core"),
        ("exclude: ['*']", "`exclude` has no effect"),
        ("target: kiro", "did you mean `targets`"),
    ] {
        repo.write("web/persona-audit.yaml", text);
        repo.run(&["sync"])
            .exits(1)
            .says("error[invalid-project-config]")
            .says("web/persona-audit.yaml:1:")
            .says(words);
        assert!(
            repo.read(&output("")).contains("Cite lines.")
                && !repo.read(&output("web/")).contains("Cite lines.")
        );
    }
    repo.write("web/persona-audit.yaml", "rules: {prose-claim: off}")
        .append("web/.personas/reviewer.md", "Run the test suite.");
    assert!(repo.staged_problems().contains(&"prose-claim".to_owned()));
    repo.write("web/persona-audit.yaml", "")
        .write("web/persona-audit.yml", "targets: kiro");
    repo.run(&["check"]).exits(1).says("only that is read");
}

#[test]
fn a_team_that_names_its_folder_sees_only_its_part() {
    let repo = monorepo();
    for project in PROJECTS {
        give_shell(&repo, project);
        repo.write(
            &format!("{project}.claude/settings.json"),
            r#"{"permissions": {"allow": ["Bash"]}}"#,
        );
        repo.write(
            &format!("{project}.mcp.json"),
            r#"{"mcpServers": {"docs": {"command": "docs-server"}}}"#,
        );
    }
    repo.git(&["add", "-A"]).exits(0);
    let listed = |arguments: &[&str], keys: &[&str]| {
        let report = repo
            .run(&[arguments, &["--format", "json"]].concat())
            .json();
        for key in keys {
            let found = paths(report[key].as_array().unwrap());
            assert!(
                !found.is_empty() && found.iter().all(|path| path.starts_with("web/")),
                "{arguments:?} {key}: {found:?}"
            );
        }
        report
    };
    assert_eq!(
        listed(&["check", "web"], &["findings"])["summary"]["agents"],
        1
    );
    listed(&["-C", "web", "check", "--staged", "."], &["findings"]);
    listed(&["diff", "web/"], &["changes"]);
    let shown = listed(
        &["permissions", "web"],
        &["agents", "components", "autoruns"],
    );
    let sessions = shown["sessions"].as_array().unwrap();
    assert!(!sessions.is_empty() && sessions.iter().all(|session| session["project"] == "web/"));
    listed(&["permissions", "web/.personas/reviewer.md"], &["agents"]);
    repo.run(&["check", "web/.personas"]).exits(0);
    repo.run(&["check", &output("web/")])
        .exits(0)
        .says("1 agent");
    repo.commit();
    let audit = listed(
        &["audit", "web"],
        &[
            "findings",
            "permission_changes",
            "access_changes",
            "permissions",
        ],
    );
    assert_eq!(audit["summary"]["agents"], 1);

    repo.git(&["rm", "-rq", "web"]).exits(0);
    repo.commit();
    listed(&["audit", "web"], &["permission_changes"]);
    for command in ["check", "diff", "permissions", "audit"] {
        repo.run(&[command, "wbe/"])
            .exits(2)
            .says("there is nothing at wbe/");
        repo.run(&[command, "../other"])
            .exits(2)
            .says("outside the repository");
    }
}

#[test]
fn a_word_that_is_an_agent_and_a_folder_is_the_agent() {
    let repo = Repo::new();
    repo.write("docs/index.md", "")
        .write(".claude/agents/docs.md", agent("docs", "Read"));
    repo.run(&["permissions", "docs", "--format", "json"])
        .says(".claude/agents/docs.md");
    repo.run(&["permissions", "docs/"]).says("No agents found");
}

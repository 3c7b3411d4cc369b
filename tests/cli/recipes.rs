//! The action and the CI recipes: their shell steps, run as each service runs them.

#![cfg(unix)]

use crate::support::{AGENT, BINARY, ROLE, Ran, Repo, agent, role};
use serde_json::{Value, json};

const SOURCES: &str = env!("CARGO_MANIFEST_DIR");
const VERSION: &str = env!("CARGO_PKG_VERSION");
const OUTPUT: &str = ".claude/agents/builder.md";

fn text(path: &str) -> String {
    std::fs::read_to_string(format!("{SOURCES}/{path}")).unwrap()
}

fn yaml(path: &str) -> Value {
    serde_yaml::from_str(&text(path)).unwrap()
}

/// A clone at the head of a branch that makes `change`. Its target branch has an old error.
fn checkout(change: impl Fn(&Repo), options: &[&str]) -> Repo {
    let origin = Repo::new();
    origin
        .write("persona-audit.yaml", "targets: [claude_code]\n")
        .write(AGENT, agent("reviewer", "Read"));
    origin
        .write(
            &ROLE.replace("reviewer", "builder"),
            role("", "Review the diff."),
        )
        .run(&["sync"])
        .exits(0);
    origin
        .write(
            ".claude/agents/old.md",
            agent("old", "Read\npermissionMode: bypassPermissions"),
        )
        .commit();
    origin.git(&["switch", "-qc", "topic"]).exits(0);
    change(&origin);
    origin.commit();
    let url = format!("file://{}", origin.root.display());
    origin
        .git(&[&["clone", "-q", &url, "../checkout"], options].concat())
        .exits(0);
    // Stands in for cargo, and copies the program under test to the folder after `--root`.
    let cargo = "#!/bin/sh\necho >>\"$HOME/builds\"\nwhile [ \"$1\" != --root ]; do shift; done\nmkdir -p \"$2/bin\"\n";
    origin.script(
        "../tools/cargo",
        &format!("{cargo}ln -s '{BINARY}' \"$2/bin/\"\n"),
    );
    origin.beside("checkout")
}

fn harmless(repo: &Repo) {
    repo.append(AGENT, "Be brief.");
}

fn drift(repo: &Repo) {
    repo.append(OUTPUT, "Also say hello.");
}

fn leak(repo: &Repo) {
    repo.write(AGENT, agent("reviewer", "Read, Bash"));
}

/// Bash in the checkout, with persona-audit on PATH only if a step has put it there.
fn bash(repo: &Repo, script: &str) -> std::process::Command {
    let added = std::fs::read_to_string(repo.home.path().join("path")).unwrap_or_default();
    let inherited = std::env::var_os("PATH").unwrap();
    let others =
        std::env::split_paths(&inherited).filter(|folder| !folder.join("persona-audit").exists());
    let path = added
        .lines()
        .map(Into::into)
        .chain([repo.home.path().join("tools")])
        .chain(others);
    let mut command = repo.command("bash");
    command
        .args(["-eo", "pipefail", "-c", script])
        .env("PATH", std::env::join_paths(path).unwrap());
    command
}

/// Runs the action's shell steps until one fails.
fn action(repo: &Repo, inputs: &Value, variables: &[(&str, &str)]) -> Ran {
    let action = yaml("action.yml");
    assert!(
        inputs
            .as_object()
            .into_iter()
            .flatten()
            .all(|(name, _)| action["inputs"].get(name).is_some())
    );
    let input = |expression: &Value| {
        let name = expression
            .as_str()
            .unwrap()
            .trim_start_matches("${{ inputs.")
            .trim_end_matches(" }}");
        inputs
            .get(name)
            .unwrap_or(&action["inputs"][name]["default"])
            .as_str()
            .unwrap()
            .to_owned()
    };
    let mut last = None;
    for step in action["runs"]["steps"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|step| step["run"].is_string())
    {
        let script = step["run"].as_str().unwrap();
        assert!(
            !script.contains("${{"),
            "an expression in a script is open to injection"
        );
        let mut command = bash(repo, script);
        command.envs(
            step["env"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, value)| (name, input(value))),
        );
        command
            .env("GITHUB_ACTION_PATH", SOURCES)
            .env("RUNNER_TEMP", repo.home.path())
            .envs(variables.iter().copied());
        for (name, file) in [
            ("GITHUB_OUTPUT", "output"),
            ("GITHUB_PATH", "path"),
            ("GITHUB_STEP_SUMMARY", "summary"),
        ] {
            command.env(name, repo.home.path().join(file));
        }
        if last.insert(Ran::of(&mut command)).status != 0 {
            break;
        }
    }
    last.unwrap()
}

fn github(repo: &Repo, recipe: &str, variables: &[(&str, &str)]) -> Ran {
    let recipe = yaml(&format!("docs/recipes/github-{recipe}.yml"));
    let steps = &recipe["jobs"].as_object().unwrap().values().next().unwrap()["steps"];
    assert_eq!(steps[0]["with"]["fetch-depth"], 0);
    assert!(
        steps[1]["uses"]
            .as_str()
            .unwrap()
            .ends_with(&format!("/persona-audit@v{VERSION}"))
    );
    action(repo, &steps[1]["with"], variables)
}

fn gitlab(repo: &Repo, recipe: &str, variables: &[(&str, &str)]) -> Ran {
    let recipe = yaml(&format!("docs/recipes/gitlab-{recipe}.yml"));
    let job = recipe.as_object().unwrap().values().next().unwrap();
    assert_eq!(job["variables"]["GIT_DEPTH"], "0");
    let lines = ["before_script", "script"]
        .iter()
        .flat_map(|key| job[key].as_array().unwrap());
    let script = lines
        .map(|line| line.as_str().unwrap())
        .collect::<Vec<_>>()
        .join("\n");
    assert!(script.contains(&format!("--tag v{VERSION}")));
    Ran::of(
        bash(repo, &script)
            .env("CI_PROJECT_DIR", &repo.root)
            .envs(variables.iter().copied()),
    )
}

#[test]
fn a_pull_request_fails_only_for_what_it_adds() {
    let pull_request = [("GITHUB_BASE_REF", "main")];
    github(&checkout(harmless, &[]), "pull-request", &pull_request).exits(0);
    let repo = checkout(drift, &[]);
    github(&repo, "pull-request", &pull_request)
        .exits(1)
        .says("::error ")
        .says(&format!("file={OUTPUT}"));
    assert!(repo.read("../summary").contains("hand-edited"));
}

#[test]
fn a_merge_request_fails_only_for_what_it_adds() {
    for variable in [
        "CI_MERGE_REQUEST_DIFF_BASE_SHA",
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA",
    ] {
        let run = |repo: Repo| {
            gitlab(
                &repo,
                "merge-request",
                &[(
                    variable,
                    repo.git(&["rev-parse", "origin/main"]).stdout.trim(),
                )],
            )
        };
        run(checkout(harmless, &[])).exits(0);
        run(checkout(drift, &[])).exits(1).says("hand-edited");
    }
}

#[test]
fn the_monthly_reports_name_who_gave_a_shell() {
    let repo = checkout(leak, &[]);
    github(&repo, "monthly-report", &[]).exits(0);
    let tells = |file: &str| {
        ["Sample Author", "reviewer", "shell"]
            .iter()
            .all(|word| repo.read(file).contains(word))
    };
    assert!(tells("../summary") && tells("agents.html"));
    gitlab(repo.remove("agents.html"), "monthly-report", &[]).exits(0);
    assert!(tells("agents.md") && tells("agents.html"));
}

#[test]
fn the_action_writes_its_files_though_it_fails_and_builds_once() {
    let repo = checkout(harmless, &[]);
    action(&repo, &json!({"sarif-file": "my findings.sarif"}), &[])
        .exits(1)
        .says("approval-bypass");
    assert_eq!(
        serde_json::from_str::<Value>(&repo.read("my findings.sarif")).unwrap()["version"],
        "2.1.0"
    );
    action(
        &repo,
        &json!({"command": "audit", "fail-under": "100", "html-file": "a.html"}),
        &[],
    )
    .exits(1);
    assert!(repo.has("a.html"));
    assert_eq!(repo.read("../builds"), "\n");
}

#[test]
fn the_action_says_what_is_wrong_with_its_set_up() {
    let repo = checkout(harmless, &[]);
    action(&repo, &json!({"command": "sync"}), &[])
        .exits(2)
        .says("check or audit");
    action(&repo, &json!({"base": "$(touch ran)"}), &[])
        .exits(2)
        .says("names no commit");
    assert!(!repo.has("ran"));
    let shallow = checkout(harmless, &["--depth=1"]);
    action(&shallow, &json!({"base": "origin/main"}), &[])
        .exits(2)
        .says("fetch-depth: 0");
    action(&shallow, &json!({"command": "audit"}), &[])
        .exits(2)
        .says("fetch-depth: 0");
}

#[test]
fn each_hook_for_pre_commit_sees_every_commit() {
    let hooks = yaml(".pre-commit-hooks.yaml");
    for hook in hooks.as_array().unwrap() {
        assert_eq!(
            (&hook["always_run"], &hook["pass_filenames"]),
            (&json!(true), &json!(false))
        );
        assert!(
            hook["entry"]
                .as_str()
                .unwrap()
                .ends_with("persona-audit check --staged")
        );
    }
    assert!(text(".pre-commit-hooks.yaml").contains(&format!("persona-audit=={VERSION} ")));
}

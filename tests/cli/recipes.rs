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

pub fn yaml(path: &str) -> Value {
    serde_yaml::from_str(&text(path)).unwrap()
}

/// A clone at the head of a branch that makes `change`. Its target branch has an old error.
pub fn checkout(change: impl Fn(&Repo), options: &[&str]) -> Repo {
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

pub fn harmless(repo: &Repo) {
    repo.append(AGENT, "Be brief.");
}

fn drift(repo: &Repo) {
    repo.append(OUTPUT, "Also say hello.");
}

pub fn leak(repo: &Repo) {
    repo.write(AGENT, agent("reviewer", "Read, Bash"));
}

/// Bash in the checkout, with persona-audit on PATH only if a step has put it there.
pub fn bash(repo: &Repo, script: &str) -> std::process::Command {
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

fn value_of<'a>(variables: &[(&str, &'a str)], name: &str) -> &'a str {
    let found = variables.iter().find(|(key, _)| *key == name);
    found.map_or("", |(_, value)| value)
}

pub fn commit_id(repo: &Repo, name: &str) -> String {
    repo.git(&["rev-parse", name]).stdout.trim().to_owned()
}

/// Runs the action's shell steps until one fails. `variables` are the runner's own, and the values
/// of expressions such as `github.event.before`.
pub fn action(repo: &Repo, inputs: &Value, variables: &[(&str, &str)]) -> Ran {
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
            .trim_matches(['$', '{', '}', ' ']);
        let Some(name) = name.strip_prefix("inputs.") else {
            assert!(name.starts_with("github.event."));
            return value_of(variables, name).to_owned();
        };
        let given = inputs
            .get(name)
            .unwrap_or(&action["inputs"][name]["default"]);
        given.as_str().unwrap().to_owned()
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
    let mut inputs = steps[1]["with"].clone();
    if let Some(base) = inputs.get_mut("base") {
        assert_eq!(
            base,
            "${{ github.event_name == 'push' && github.event.before || '' }}"
        );
        *base = value_of(variables, "github.event.before").into();
    }
    action(repo, &inputs, variables)
}

pub fn gitlab(repo: &Repo, recipe: &str, variables: &[(&str, &str)]) -> Ran {
    let recipe = yaml(&format!("docs/recipes/gitlab-{recipe}.yml"));
    let job = recipe.as_object().unwrap().values().next_back().unwrap();
    assert_eq!(job["cache"]["when"], "always");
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
        .says("check, audit or install");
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
fn a_merge_group_and_a_push_fail_only_for_what_they_add() {
    let triggers = &yaml("docs/recipes/github-pull-request.yml")["on"];
    for (event, field) in [
        ("merge_group", "github.event.merge_group.base_sha"),
        ("push", "github.event.before"),
    ] {
        assert!(triggers.get(event).is_some());
        let run = |repo: Repo| {
            let base = commit_id(&repo, "origin/main");
            github(
                &repo,
                "pull-request",
                &[("GITHUB_EVENT_NAME", event), (field, &base)],
            )
        };
        run(checkout(harmless, &[])).exits(0);
        run(checkout(leak, &[])).exits(1).says("permission-widened");
    }
    let first_push = [("github.event.before", &"0".repeat(40)[..])];
    github(&checkout(harmless, &[]), "pull-request", &first_push)
        .exits(1)
        .says("approval-bypass");
}

#[test]
fn on_pull_request_target_the_branch_is_judged_or_the_step_stops() {
    let run = |options: &[&str]| {
        let repo = checkout(leak, options);
        let head = commit_id(&repo.beside("repo"), "topic");
        let event = [
            ("GITHUB_EVENT_NAME", "pull_request_target"),
            ("GITHUB_BASE_REF", "main"),
            ("github.event.pull_request.head.sha", &head),
        ];
        github(&repo, "pull-request", &event)
    };
    run(&["--branch=main"]).exits(1).says("permission-widened");
    run(&["--branch=main", "--single-branch"])
        .exits(2)
        .says("lacks the branch's head");
}

#[test]
fn what_an_earlier_step_left_behind_is_not_blamed_on_the_pull_request() {
    let repo = checkout(harmless, &[]);
    repo.write(
        "vendor/tool/.claude/agents/x.md",
        agent("x", "Read\npermissionMode: bypassPermissions"),
    );
    github(&repo, "pull-request", &[("GITHUB_BASE_REF", "main")]).exits(0);
}

#[test]
fn the_sarif_file_holds_standing_findings_and_only_new_ones_fail_the_step() {
    let errors = |repo: Repo, status| {
        action(
            &repo,
            &json!({"base": "origin/main", "sarif-file": "a.sarif"}),
            &[],
        )
        .exits(status);
        let log: Value = serde_json::from_str(&repo.read("a.sarif")).unwrap();
        let results = log["runs"][0]["results"].as_array().unwrap().iter();
        let errors = results.filter(|result| result["level"] == "error");
        errors
            .map(|result| result["ruleId"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(errors(checkout(harmless, &[]), 0), ["approval-bypass"]);
    assert_eq!(
        errors(checkout(leak, &[]), 1),
        ["approval-bypass", "permission-widened"]
    );
    assert_eq!(
        errors(checkout(drift, &[]), 1),
        ["hand-edited", "approval-bypass"]
    );
}

#[test]
fn the_action_saves_its_build_before_it_can_fail() {
    let action = yaml("action.yml");
    let steps = action["runs"]["steps"].as_array().unwrap();
    let [.., restore, build, save, check] = &steps[..] else {
        panic!("too few steps");
    };
    let has = |step: &Value, key: &str, words: &str| step[key].as_str().unwrap().contains(words);
    assert!(has(restore, "uses", "cache/restore@") && has(build, "run", "cargo install"));
    assert!(has(save, "uses", "cache/save@") && has(check, "run", "arguments=(check"));
    assert_eq!(restore["with"]["path"], save["with"]["path"]);
}

#[test]
fn the_merge_request_recipe_keeps_every_job_in_one_pipeline() {
    let recipe = yaml("docs/recipes/gitlab-merge-request.yml");
    let rules = &recipe["workflow"]["rules"];
    assert_eq!(rules[0], recipe["agents"]["rules"][0]);
    assert!(
        rules[1]["if"]
            .as_str()
            .unwrap()
            .contains("$CI_OPEN_MERGE_REQUESTS")
    );
    assert_eq!([&rules[1]["when"], &rules[2]["when"]], ["never", "always"]);
}

/// Runs a hook of the manifest as pre-commit does, which hides a passing hook's text unless it is verbose.
fn pre_commit(repo: &Repo, id: &str, variables: &[(&str, &str)]) -> Ran {
    let hooks = yaml(".pre-commit-hooks.yaml");
    let mut hooks = hooks.as_array().unwrap().iter();
    let hook = hooks.find(|hook| hook["id"] == id).unwrap();
    assert_eq!(
        [&hook["always_run"], &hook["pass_filenames"]],
        [true, false]
    );
    let mut command = repo.command("sh");
    command.args(["-c", hook["entry"].as_str().unwrap()]);
    let mut ran = Ran::of(command.envs(variables.iter().copied()));
    if ran.status == 0 && hook["verbose"] != true {
        ran.stdout.clear();
    }
    ran
}

const RANGE: [(&str, &str); 2] = [
    ("PRE_COMMIT_FROM_REF", "origin/main"),
    ("PRE_COMMIT_TO_REF", "HEAD"),
];

#[test]
fn pre_commit_in_ci_judges_a_range_or_all_files() {
    let (fine, leaking) = (checkout(harmless, &[]), checkout(leak, &[]));
    for id in ["persona-audit", "persona-audit-system"] {
        pre_commit(&fine, id, &RANGE).exits(0);
        pre_commit(&leaking, id, &RANGE)
            .exits(1)
            .says("permission-widened");
    }
    for id in ["persona-audit-all", "persona-audit-all-system"] {
        pre_commit(&fine, id, &[]).exits(1).says("approval-bypass");
    }
}

#[test]
fn a_range_left_in_the_environment_hides_nothing_from_a_commit() {
    let repo = checkout(harmless, &[]);
    repo.hook("install").exits(0);
    leak(&repo);
    Ran::of(
        repo.command("git")
            .args(["commit", "-qam", "Change"])
            .envs(RANGE),
    )
    .exits(1)
    .says("permission-widened");
}

#[test]
fn pre_commit_shows_the_warnings_of_a_commit_that_passes() {
    let repo = checkout(harmless, &[]);
    repo.append("persona-audit.yaml", "rules: {permission-widened: warning}")
        .commit();
    leak(&repo);
    repo.git(&["add", "-A"]).exits(0);
    for id in ["persona-audit", "persona-audit-system"] {
        pre_commit(&repo, id, &[])
            .exits(0)
            .says("warning[permission-widened]");
    }
}

#[test]
fn nothing_installs_our_name_from_a_registry() {
    for hook in yaml(".pre-commit-hooks.yaml").as_array().unwrap() {
        assert!(
            hook["entry"]
                .as_str()
                .unwrap()
                .starts_with("persona-audit check")
        );
        assert!(hook.get("additional_dependencies").is_none());
    }
    let pages = ignore::Walk::new(format!("{SOURCES}/docs"))
        .flatten()
        .map(|entry| entry.into_path());
    let others =
        ["README.md", "action.yml", "install.sh"].map(|file| format!("{SOURCES}/{file}").into());
    for path in pages.chain(others) {
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        for installer in [" install", " install --locked", "npx", "uvx", "--from"] {
            assert!(
                !text.contains(&format!("{installer} persona-audit")),
                "{}",
                path.display()
            );
        }
    }
}

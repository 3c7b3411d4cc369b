//! The recipes' own scripts: the comment against a mock of each API, the policy, and the fleet's shards.

#![cfg(unix)]

use crate::{
    forge_mock::{Forge, WRITER},
    recipes::{action, bash, checkout, commit_id, gitlab, harmless, leak, yaml},
    support::{AGENT, BINARY, Ran, Repo, agent},
};
use serde_json::{Value, json};

type Service = fn(&Repo, &Forge, &str) -> Ran;

fn on_github(repo: &Repo, forge: &Forge, token: &str) -> Ran {
    let event = [
        ("GITHUB_BASE_REF", "main"),
        ("GITHUB_API_URL", &forge.url),
        ("GITHUB_REPOSITORY", "team/app"),
        ("github.event.pull_request.number", "7"),
    ];
    action(repo, &json!({"token": token}), &event)
}

fn on_gitlab(repo: &Repo, forge: &Forge, token: &str) -> Ran {
    let variables = [
        (
            "CI_MERGE_REQUEST_DIFF_BASE_SHA",
            &*commit_id(repo, "origin/main"),
        ),
        ("CI_API_V4_URL", &forge.url),
        ("CI_MERGE_REQUEST_PROJECT_ID", "5"),
        ("CI_MERGE_REQUEST_IID", "7"),
        ("PERSONA_AUDIT_TOKEN", token),
    ];
    gitlab(repo, "merge-request", &variables)
}

#[test]
fn the_comment_is_posted_once_there_is_a_change_and_then_updated_in_place() {
    for run in [on_github as Service, on_gitlab] {
        let (repo, forge) = (checkout(harmless, &[]), Forge::start());
        run(&repo, &forge, WRITER).exits(0);
        assert_eq!(forge.ours(), [""; 0]);
        leak(&repo);
        repo.commit();
        run(&repo, &forge, WRITER).exits(1);
        assert!(
            matches!(&forge.ours()[..], [body] if body.contains("1 wider") && body.contains("reviewer")),
            "{:?}",
            forge.ours()
        );
        repo.write(AGENT, agent("reviewer", "Read")).commit();
        run(&repo, &forge, WRITER).exits(0);
        assert!(
            matches!(&forge.ours()[..], [body] if body.contains("no change")),
            "{:?}",
            forge.ours()
        );
    }
}

#[test]
fn a_token_that_can_not_write_changes_no_verdict_and_leaves_the_summary() {
    let widens = |repo: &Repo| {
        _ = repo.write(
            ".claude/settings.json",
            r#"{"permissions": {"allow": ["Bash(make test)"]}}"#,
        )
    };
    let (repo, forge) = (checkout(widens, &[]), Forge::start());
    on_github(&repo, &forge, "reading-token")
        .exits(0)
        .says("::notice ");
    on_gitlab(&repo, &forge, "reading-token")
        .exits(0)
        .says("403")
        .says("make test");
    on_gitlab(&repo, &forge, "")
        .exits(0)
        .says("No comment was posted");
    assert!(
        repo.read("../summary").contains("make test")
            && repo.read("access.md").contains("make test")
    );
    assert_eq!(forge.ours(), [""; 0]);
}

#[test]
fn the_policy_never_comes_from_the_branch() {
    let (strict, lax) = (
        "core: {rules: [permission-widened]}",
        "rules: {permission-widened: off}",
    );
    let repo = checkout(harmless, &[]);
    let base = repo
        .write("policy.yaml", strict)
        .append("persona-audit.yaml", lax)
        .commit();
    leak(repo.write("policy.yaml", lax).write("new.yaml", lax));
    repo.write("../outside.yaml", strict).commit();
    let with = |policy: &str| action(&repo, &json!({"base": base, "policy": policy}), &[]);
    let absolute = |path: &str| repo.root.with_file_name(path).display().to_string();
    with("").exits(0);
    with("policy.yaml").exits(1).says("permission-widened");
    with(&absolute("outside.yaml"))
        .exits(1)
        .says("permission-widened");
    with("new.yaml").exits(2).says("no such policy");
    with(&absolute("checkout/policy.yaml"))
        .exits(2)
        .says("inside the examined repository");
    let variables = [
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &*base),
        ("PERSONA_AUDIT_POLICY", &absolute("outside.yaml")),
    ];
    gitlab(&repo, "merge-request", &variables)
        .exits(1)
        .says("permission-widened");
}

/// The one script among a GitHub job's steps, or a GitLab job's.
fn script(job: &Value) -> &str {
    let of_steps = || {
        job["steps"]
            .as_array()?
            .iter()
            .find_map(|step| step["run"].as_str())
    };
    job["script"][0].as_str().or_else(of_steps).unwrap()
}

#[test]
fn the_fleet_recipes_shard_a_list_and_merge_every_row() {
    let (github, gitlab) = (
        yaml("docs/recipes/github-fleet.yml"),
        yaml("docs/recipes/gitlab-fleet.yml"),
    );
    assert_eq!(
        github["jobs"]["audit"]["strategy"]["matrix"]["shard"],
        json!([1, 2, 3])
    );
    assert_eq!(
        [
            &github["jobs"]["merge"]["steps"][2]["env"]["SHARDS"],
            &gitlab["fleet-audit"]["parallel"]
        ],
        [3, 3]
    );
    let server = checkout(leak, &[]);
    server
        .git(&["clone", "-q", "--bare", ".", "../team/app"])
        .exits(0);
    std::os::unix::fs::symlink(BINARY, server.home.path().join("tools/persona-audit")).unwrap();
    let url = format!("file://{}", server.home.path().display());
    for (service, audit, merge, [index, total, address]) in [
        (
            "github",
            &github["jobs"]["audit"],
            &github["jobs"]["merge"],
            ["SHARD", "SHARDS", "GITHUB_SERVER_URL"],
        ),
        (
            "gitlab",
            &gitlab["fleet-audit"],
            &gitlab["fleet-report"],
            ["CI_NODE_INDEX", "CI_NODE_TOTAL", "CI_SERVER_URL"],
        ),
    ] {
        let merging = server.beside(service);
        for shard in ["1", "2", "3"] {
            let job = server.beside(&format!("{service}-{shard}"));
            job.write("repositories.txt", "# Ours\r\nteam/app\r\n\r\nteam/gone")
                .write("policy.yaml", "core: {must_deny: [read .env]}");
            Ran::of(bash(&job, script(audit)).envs([
                (index, shard),
                (total, "3"),
                (address, &url),
            ]))
            .exits(0);
            let file = format!("shard-{shard}.json");
            merging.write(&file, job.read(&file));
        }
        let merged = || {
            Ran::of(
                bash(&merging, script(merge))
                    .envs([("SHARDS", "3"), ("GITHUB_STEP_SUMMARY", "summary.md")]),
            )
            .exits(2);
            let report: Value = serde_json::from_str(&merging.read("fleet.json")).unwrap();
            let rows = report["repositories"].as_array().unwrap().iter();
            rows.map(|row| {
                (
                    row["name"].as_str().unwrap().to_owned(),
                    row["error"].is_null(),
                )
            })
            .collect::<Vec<_>>()
        };
        assert_eq!(
            merged(),
            [("gone".to_owned(), false), ("app".to_owned(), true)]
        );
        assert!(merging.read("fleet.html").contains("core-exceeded"));
        merging.remove("shard-1.json");
        assert!(merged().contains(&("shard-1.json".to_owned(), false)));
    }
}

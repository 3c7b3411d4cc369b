//! `diff --format markdown`, the comment on a pull request.

use crate::support::{AGENT, BINARY, ROLE, Ran, Repo, agent, role};
use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

const SETTINGS: &str = ".claude/settings.json";

fn permit(repo: &Repo, permissions: Value) -> &Repo {
    repo.write(
        SETTINGS,
        format!("{:#}\n", json!({"permissions": permissions})),
    )
}

/// On a branch, with the id of the commit that it starts from.
fn branch(permissions: Value) -> (Repo, String) {
    let repo = Repo::new();
    repo.git(&[
        "remote",
        "add",
        "origin",
        "https://someone:secret@github.com/team/app.git",
    ])
    .exits(0);
    let base = permit(&repo, permissions)
        .write(AGENT, agent("reviewer", "Read"))
        .commit();
    repo.git(&["switch", "-qc", "topic"]).exits(0);
    (repo, base)
}

fn comment(repo: &Repo, more: &[&str]) -> String {
    repo.run(
        &[
            &[
                "diff", "--base", "main", "--rev", "HEAD", "--format", "markdown",
            ],
            more,
        ]
        .concat(),
    )
    .exits(0)
    .stdout
}

#[test]
fn wider_comes_first_with_one_linked_line_for_each_cause() {
    let (repo, base) = branch(json!({"allow": ["Bash(make *)"], "deny": ["Read(./.env)"]}));
    assert!(comment(&repo, &[]).starts_with("### Agent access: no change\n"));
    let head = permit(&repo, json!({"allow": ["Bash(git push *)"]})).commit();
    insta::assert_snapshot!(
        comment(&repo, &[])
            .replace(&base, "BASE")
            .replace(&head, "HEAD")
    );
}

#[test]
fn a_job_says_what_kind_of_host_a_company_has() {
    let (repo, _) = branch(json!({}));
    repo.git(&[
        "remote",
        "set-url",
        "origin",
        "git@code.example.com:team/app.git",
    ])
    .exits(0);
    let head = permit(&repo, json!({"allow": ["Bash(make *)"]})).commit();
    let in_job = |project: &str| {
        let mut command = repo.command(BINARY);
        Ran::of(
            command
                .args(["diff", "--base", "main", "--format", "markdown"])
                .env("CI_PROJECT_URL", project),
        )
        .exits(0)
    };
    in_job("https://code.example.com/team/app").says(&format!(
        "](https://code.example.com/team/app/-/blob/{head}/{SETTINGS}?plain=1#L4)"
    ));
    assert!(
        !in_job("https://code.example.com/team/other")
            .stdout
            .contains("](")
    );
}

#[test]
fn a_role_is_one_line_however_many_outputs_it_has() {
    let (repo, _) = branch(json!({}));
    repo.write(
        &ROLE.replace("reviewer", "builder"),
        role("", "Review the diff."),
    )
    .run(&["sync"])
    .exits(0);
    repo.commit();
    let comment = comment(&repo, &[]);
    assert!(
        comment.starts_with("### Agent access: 1 wider\n")
            && comment.contains(".personas/builder.md"),
        "{comment}"
    );
}

#[test]
fn an_exception_that_the_branch_adds_is_shown_with_its_reason() {
    let (repo, _) = branch(json!({}));
    repo.write(AGENT, agent("reviewer", "Read, Bash"))
        .git(&["add", "-A"])
        .exits(0);
    repo.run(&["accept", "--staged", "--reason", "Runs the linter"])
        .exits(0);
    repo.commit();
    let counted = comment(&repo, &[]);
    assert!(
        counted.contains("Runs the linter; this hides permission-widened")
            && !counted.contains("new error"),
        "{counted}"
    );
    repo.write("../policy.yaml", "rules: {permission-widened: error}");
    let forbidden = comment(&repo, &["--policy", "../policy.yaml"]);
    assert!(
        forbidden.contains("Runs the linter; but this does not count")
            && forbidden.contains("1 new error"),
        "{forbidden}"
    );
}

#[test]
fn a_long_comment_is_folded_and_cut_to_size_and_its_text_stays_text() {
    let (repo, _) = branch(json!({}));
    let hostile = "</details><img src=x> [a](https://other.test) @all `";
    for number in 0..250 {
        repo.write(
            &format!(".claude/agents/a) [{number}] <b>.md"),
            agent(&format!("'{number} {hostile}'"), "Read"),
        );
    }
    repo.write(
        "persona-audit.yaml",
        format!("accepted: [{{fingerprint: abc, reason: '{hostile}'}}]"),
    )
    .commit();
    let comment = comment(&repo, &[]);
    assert!(
        comment.len() < 60_000
            && comment.contains("<summary>242 more</summary>")
            && comment.contains("list them"),
        "{comment}"
    );
    for event in Parser::new(&comment) {
        match event {
            Event::Start(Tag::Link { dest_url, .. }) => assert!(
                dest_url.starts_with("https://github.com/team/app/blob/")
                    && dest_url.contains("#L")
            ),
            Event::Html(html) | Event::InlineHtml(html) => {
                assert!(!html.contains("<img") && !html.contains("<b>"))
            }
            Event::Text(text) => assert!(!text.contains("@all")),
            _ => {}
        }
    }
}

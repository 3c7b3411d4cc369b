//! The audit, on histories made for each question.

use crate::support::{AGENT, ROLE, Repo, agent, role};
use serde_json::{Value, json};

const CLAIM: &str = "Run `npm test`.";

fn on(repo: &Repo, day: &str, author: &str) -> String {
    repo.commit_as(
        author,
        Some(&format!("2024-{day}T12:00:00Z")),
        "Change something",
    )
}

fn audit(repo: &Repo, since: &str) -> Value {
    repo.run(&[
        "--since",
        since,
        "--until",
        "2024-06-30",
        "--format",
        "json",
    ])
    .exits(0)
    .json()
}

/// The values at `pointers` in each item of a list.
fn table(items: &Value, pointers: &[&str]) -> Value {
    let row = |item: &Value| {
        pointers
            .iter()
            .map(|pointer| item.pointer(pointer).cloned().unwrap_or_default())
            .collect::<Value>()
    };
    items
        .as_array()
        .unwrap()
        .iter()
        .filter(|item| item["severity"] != "note" && item["generated"] != true)
        .map(row)
        .collect()
}

fn started() -> Repo {
    let repo = Repo::new();
    on(
        repo.write(AGENT, agent("reviewer", "Read"))
            .write(".claude/agents/qa.md", agent("qa", "Read")),
        "01-10",
        "Founder",
    );
    repo
}

fn merge(repo: &Repo, day: &str) {
    repo.git(&["checkout", "-q", "main"]).exits(0);
    repo.git(&["merge", "--no-ff", "--no-commit", "side"]);
    on(repo, day, "Merger");
}

#[test]
fn the_ledger_and_lifetimes_say_who_and_for_how_long() {
    let repo = started();
    let gave = on(
        repo.write(AGENT, agent("reviewer", "Read, Bash")),
        "04-01",
        "Giver",
    );
    on(
        repo.append(".claude/agents/qa.md", CLAIM),
        "04-20",
        "Claimer",
    );
    on(
        repo.write(AGENT, agent("reviewer", "Read")),
        "05-11",
        "Taker",
    );
    let audit = audit(&repo, "2024-04-01");
    assert_eq!(
        (
            &audit["commits"],
            &audit["complete"],
            &audit["permission_changes"][0]["commit"]
        ),
        (&json!(3), &json!(true), &json!(gave))
    );
    assert_eq!(
        table(
            &audit["permission_changes"],
            &["/author", "/date", "/change", "/gained", "/lost"]
        ),
        json!([
            ["Giver", "2024-04-01T12:00:00Z", "changed", ["shell"], []],
            ["Taker", "2024-05-11T12:00:00Z", "changed", [], ["shell"]]
        ])
    );
    assert_eq!(
        table(
            &audit["findings"],
            &["/rule", "/introduced/author", "/fixed/author", "/days_open"]
        ),
        json!([
            ["permission-widened", "Giver", "Taker", 40],
            ["prose-claim", "Claimer", null, 71]
        ])
    );
    assert_eq!(
        table(&audit["refused_commits"], &["/author"]),
        json!([["Giver"], ["Claimer"]])
    );
    assert_eq!(
        table(
            &audit["months"],
            &["/month", "/agents", "/compliant", "/introduced", "/fixed"]
        ),
        json!([
            ["2024-04", 2, 1, 2, 0],
            ["2024-05", 2, 1, 0, 1],
            ["2024-06", 2, 1, 0, 0]
        ])
    );
    assert_eq!(
        (
            &audit["summary"]["compliant_percent_before"],
            &audit["summary"]["compliant_percent"]
        ),
        (&json!(100.0), &json!(50.0))
    );
    repo.run(&["--fail-under", "50%"]).exits(0);
    repo.run(&["audit", "--fail-under", "51"])
        .exits(1)
        .says("under 51%");
}

#[test]
fn a_finding_from_before_the_window_has_no_introduction() {
    let repo = started();
    on(
        repo.append(AGENT, CLAIM)
            .append(".claude/agents/qa.md", CLAIM),
        "02-01",
        "Claimer",
    );
    on(
        repo.write(AGENT, agent("reviewer", "Read")),
        "04-05",
        "Fixer",
    );
    assert_eq!(
        table(
            &audit(&repo, "2024-04-01")["findings"],
            &["/agent", "/introduced", "/fixed/author"]
        ),
        json!([["qa", null, null], ["reviewer", null, "Fixer"]])
    );
    assert_eq!(
        table(&audit(&repo, "2024-06-01")["findings"], &["/agent"]),
        json!([["qa"]])
    );
}

#[test]
fn a_side_branch_answers_for_its_own_changes_and_months_follow_the_first_parent() {
    let repo = started();
    repo.git(&["checkout", "-qb", "side"]).exits(0);
    on(
        repo.write(AGENT, agent("reviewer", "Read, Edit") + CLAIM),
        "03-05",
        "Branch Author",
    );
    repo.git(&["checkout", "-q", "main"]).exits(0);
    on(repo.write("other.txt", ""), "03-20", "Bystander");
    merge(&repo, "04-02");
    for since in ["2024-03-01", "2024-04-01"] {
        let audit = audit(&repo, since);
        assert_eq!(
            table(&audit["permission_changes"], &["/author", "/gained"]),
            json!([["Branch Author", ["write"]]])
        );
        assert_eq!(
            table(&audit["findings"], &["/introduced/author", "/fixed"]),
            json!([["Branch Author", null], ["Branch Author", null]])
        );
    }
    assert_eq!(
        table(&audit(&repo, "2024-03-01")["months"], &["/compliant"]),
        json!([[2], [1], [1], [1]])
    );
}

#[test]
fn a_fix_on_a_branch_is_its_authors_and_a_change_made_in_the_merge_is_the_mergers() {
    let repo = started();
    on(repo.append(AGENT, CLAIM), "03-01", "Claimer");
    repo.git(&["checkout", "-qb", "side"]).exits(0);
    on(
        repo.write(AGENT, agent("reviewer", "Read")),
        "03-05",
        "Fixer",
    );
    merge(
        repo.write(".claude/agents/qa.md", agent("qa", "Read, Bash")),
        "03-09",
    );
    let findings = table(
        &audit(&repo, "2024-02-01")["findings"],
        &["/rule", "/introduced/author", "/fixed/author"],
    );
    assert_eq!(
        findings,
        json!([
            ["prose-claim", "Claimer", "Fixer"],
            ["permission-widened", "Merger", null]
        ])
    );
}

#[test]
fn a_renamed_agent_stays_the_same_agent() {
    let repo = started();
    on(repo.append(AGENT, CLAIM), "03-01", "Claimer");
    on(
        repo.write(
            "app/.claude/agents/critic.md",
            repo.read(AGENT).replace("name: reviewer", "name: critic"),
        )
        .remove(AGENT),
        "03-02",
        "Renamer",
    );
    let audit = audit(&repo, "2024-02-01");
    assert_eq!(
        table(
            &audit["permission_changes"],
            &["/agent", "/previous_agent", "/change", "/gained"]
        ),
        json!([["critic", "reviewer", "renamed", []]])
    );
    assert_eq!(
        table(
            &audit["findings"],
            &["/agent", "/introduced/author", "/fixed"]
        ),
        json!([["critic", "Claimer", null]])
    );
}

#[test]
fn drift_is_one_episode_and_each_commit_uses_its_own_configuration() {
    let repo = Repo::new();
    repo.write("persona-audit.yaml", "targets: [claude_code]\n")
        .write(ROLE, role("", "Review."))
        .run(&["sync"])
        .exits(0);
    on(&repo, "03-01", "Founder");
    on(
        repo.write(ROLE, role("allowed_capabilities: read, shell\n", "Review.")),
        "03-02",
        "Widener",
    );
    on(repo.append(ROLE, "More."), "03-03", "Editor");
    repo.write(
        "persona-audit.yaml",
        "targets: [claude_code, kiro]\nrules: {stale-output: warning}\n",
    )
    .run(&["sync"])
    .exits(0);
    on(&repo, "03-09", "Syncer");
    let audit = audit(&repo, "2024-03-02");
    let findings = table(
        &audit["findings"],
        &[
            "/rule",
            "/severity",
            "/drift",
            "/introduced/author",
            "/fixed/author",
            "/days_open",
        ],
    );
    assert_eq!(
        findings,
        json!([
            ["stale-output", "warning", true, "Widener", "Syncer", 7],
            ["permission-widened", "error", false, "Widener", null, 120],
            ["access-widened", "warning", false, "Syncer", null, 113],
            ["policy-loosened", "warning", false, "Syncer", null, 113]
        ])
    );
    assert_eq!(
        table(
            &audit["permission_changes"],
            &["/author", "/harness", "/gained"]
        ),
        json!([["Widener", null, ["shell"]]])
    );
}

#[test]
fn policy_changes_are_in_the_report() {
    let repo = started();
    on(
        repo.write(
            "persona-audit.yaml",
            "core: {locked: true, max_capabilities: [read], reason: One}\n",
        ),
        "02-01",
        "Lead",
    );
    let weaker = "core: {reason: Two}\nrules: {hidden-text: off}\nexclude: [old]\naccepted: [{fingerprint: abc, reason: For now, until: 2024-05-01}]\n";
    on(
        repo.write("persona-audit.yaml", weaker),
        "03-01",
        "Loosener",
    );
    let kinds = table(&audit(&repo, "2024-02-01")["policy_changes"], &["/kind"]);
    assert_eq!(
        kinds,
        json!([
            ["core-strengthened"],
            ["rule-lowered"],
            ["exception-added"],
            ["exclusion-added"],
            ["core-weakened"],
            ["exception-expired"]
        ])
    );
}

#[test]
fn wrong_dates_hide_nothing_and_the_mailmap_is_honoured() {
    for wrong in ["2001-01-01T00:00:00Z", "2099-01-01T00:00:00Z"] {
        let repo = started();
        on(
            repo.write(AGENT, agent("reviewer", "Read, Bash")),
            "04-01",
            "old name",
        );
        repo.write(
            ".mailmap",
            "Proper Name <author@example.com> old name <author@example.com>\n",
        )
        .commit_as("Skewed", Some(wrong), "Wrong clock");
        on(
            repo.write(AGENT, agent("reviewer", "Read")),
            "04-03",
            "Taker",
        );
        assert_eq!(
            table(
                &audit(&repo, "2024-04-01")["permission_changes"],
                &["/author"]
            ),
            json!([["Proper Name"], ["Taker"]])
        );
    }
}

#[test]
fn cut_history_is_said_to_be_incomplete_and_bare_clones_work() {
    let repo = started();
    on(
        repo.write(AGENT, agent("reviewer", "Read, Bash")),
        "04-01",
        "Giver",
    );
    on(repo.write("other.txt", ""), "04-02", "Bystander");
    let url = format!("file://{}", repo.root.display());
    repo.git(&["clone", "-q", "--depth", "1", &url, "../shallow"])
        .exits(0);
    let cut = audit(&repo.beside("shallow"), "2024-03-01");
    assert_eq!(
        (
            &cut["complete"],
            &cut["permission_changes"],
            &cut["summary"]["agents"]
        ),
        (&json!(false), &json!([]), &json!(2))
    );
    assert!(
        cut["notices"][0]
            .as_str()
            .unwrap()
            .contains("git fetch --unshallow")
    );
    assert_eq!(
        audit(&repo.beside("shallow"), "2024-05-01")["complete"],
        true
    );
    repo.git(&["clone", "-q", "--bare", &url, "../bare"])
        .exits(0);
    assert_eq!(
        table(
            &audit(&repo.beside("bare"), "2024-03-01")["permission_changes"],
            &["/author"]
        ),
        json!([["Giver"]])
    );

    let blob = repo.git(&["rev-parse", &format!("HEAD~2:{AGENT}")]).stdout;
    repo.remove(&format!(".git/objects/{}/{}", &blob[..2], blob[2..].trim()));
    let damaged = audit(&repo, "all");
    assert!(
        damaged["complete"] == false
            && damaged["notices"][0]
                .as_str()
                .unwrap()
                .contains("git fetch"),
        "{damaged}"
    );
}

#[test]
fn with_nothing_to_audit_it_says_so() {
    let repo = Repo::new();
    repo.run(&[]).exits(0).says("no commits");
    repo.write("README.md", "").commit();
    repo.run(&["--since", "30d"])
        .exits(0)
        .says(".claude/agents")
        .says("--agents");
    repo.run(&["--since", "6m"]).exits(2).says("ambiguous");
    Repo::folder()
        .run(&[])
        .exits(2)
        .says("not a git repository");
}

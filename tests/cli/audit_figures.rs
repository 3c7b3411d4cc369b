//! The audit's figures mean one thing, whatever the window.

use crate::support::{AGENT, Repo, agent};
use serde_json::{Value, json};

const SETTINGS: &str = ".claude/settings.json";
const CONFIG: &str = "persona-audit.yaml";
const CLAIM: &str = "Run `npm test`.";
const FOR_PEOPLE: [&str; 3] = ["text", "markdown", "html"];

fn on(repo: &Repo, day: &str) -> String {
    repo.commit_as(
        "Sample Author",
        Some(&format!("2024-{day}T12:00:00Z")),
        "Change something",
    )
}

fn audit(repo: &Repo, since: &str, until: &str) -> Value {
    let [since, until] = [since, until].map(|day| format!("2024-{day}"));
    repo.run(&["--since", &since, "--until", &until, "--format", "json"])
        .exits(0)
        .json()
}

fn started() -> Repo {
    let repo = Repo::new();
    on(repo.write(AGENT, agent("reviewer", "Read")), "01-10");
    repo
}

fn merge(repo: &Repo, branch: &str) {
    repo.git(&["checkout", "-q", "main"]).exits(0);
    repo.git(&["merge", "--no-ff", "--no-commit", branch]);
}

#[test]
fn a_gain_stands_until_it_is_removed_or_accepted() {
    let repo = started();
    let denying = r#"{"permissions": {"deny": ["Read(./.env)"]}}"#;
    on(repo.write(SETTINGS, denying), "01-11");
    let gave = on(
        repo.write(AGENT, agent("reviewer", "Read, Bash, Edit"))
            .write(SETTINGS, "{}"),
        "02-05",
    );
    on(repo.write(AGENT, agent("reviewer", "Read, Bash")), "04-05");
    let march = audit(&repo, "03-01", "03-31");
    let gains: Vec<&Value> = march["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["gain"] == true)
        .collect();
    assert!(gains.iter().all(|it| it["introduced"].is_null()
        && it["origin"]["commit"] == gave
        && it["age_days"] == 55));
    assert_eq!((gains.len(), &march["summary"]["gains"]), (3, &json!(3)));

    let shell = gains.iter().find(|it| it["capability"] == "shell").unwrap()["fingerprint"]
        .as_str()
        .unwrap();
    repo.run(&[]).says(&format!("persona-audit accept {shell}"));
    repo.run(&["accept", shell, "--reason", "Meant"]).exits(0);
    on(&repo, "05-05");
    on(repo.write(SETTINGS, denying), "06-05");
    for (month, gains) in [("02", 3), ("04", 2), ("05", 1), ("06", 0)] {
        let audit = audit(&repo, &format!("{month}-20"), &format!("{month}-28"));
        assert_eq!(audit["summary"]["gains"], gains, "{month}");
    }
}

#[test]
fn a_gain_is_never_called_an_error_and_the_headline_says_what_it_leaves_out() {
    let repo = started();
    on(repo.write(AGENT, agent("reviewer", "Read, Bash")), "02-05");
    for format in FOR_PEOPLE {
        let report = repo
            .run(&["--format", format])
            .says("leave out standing gains")
            .says("in 1 file")
            .stdout;
        for wrong in [
            "error[permission-widened]",
            "error `permission-widened`",
            "Nothing:",
        ] {
            assert!(!report.contains(wrong), "{report}");
        }
    }
}

#[test]
fn a_month_has_the_same_figures_in_every_window() {
    let repo = started();
    repo.git(&["checkout", "-qb", "late"]).exits(0);
    let wrote = on(
        repo.write(".claude/agents/qa.md", agent("qa", "Read") + CLAIM),
        "02-20",
    );
    on(repo.append(AGENT, CLAIM), "02-21");
    // The same offence is made and mended here while the branch waits; then an old copy brings it back.
    repo.git(&["checkout", "-q", "main"]).exits(0);
    on(repo.append(AGENT, CLAIM), "02-25");
    repo.git(&["branch", "old"]).exits(0);
    merge(&repo, "late");
    on(&repo, "03-03");
    on(repo.write(AGENT, agent("reviewer", "Read")), "04-03");
    repo.git(&["checkout", "-q", "old"]).exits(0);
    on(repo.write("notes.txt", "1"), "04-04");
    merge(&repo, "old");
    on(repo.append(AGENT, CLAIM), "05-03");

    let whole = audit(&repo, "01-01", "05-31");
    let months = whole["months"].as_array().unwrap();
    let figures = |month: &Value| {
        ["agents", "compliant", "introduced", "fixed"].map(|key| month[key].as_u64().unwrap())
    };
    assert_eq!(
        months.iter().map(figures).collect::<Vec<_>>(),
        [
            [1, 1, 0, 0],
            [1, 0, 1, 0],
            [2, 0, 1, 0],
            [2, 1, 0, 1],
            [2, 0, 1, 0]
        ]
    );
    for (index, month) in months.iter().enumerate() {
        let alone = audit(
            &repo,
            &format!("0{}-27", index + 1),
            &format!("0{}-28", index + 1),
        );
        assert_eq!(alone["months"], json!([month]));
        assert_eq!(alone["earlier_months"], json!(months[..index]));
    }
    assert!(!audit(&repo, "02-01", "02-29").to_string().contains("qa.md"));

    let moved = &months[2]["moves"][0];
    assert_eq!(
        [&moved["effect"], &moved["agent"], &moved["event"]["commit"]],
        ["introduced", "qa", &wrote]
    );
    for format in ["text", "markdown"] {
        repo.run(&[
            "--since",
            "2024-05-20",
            "--until",
            "2024-05-31",
            "--format",
            format,
        ])
        .says("prose-claim introduced: qa")
        .says("prose-claim fixed: reviewer");
    }
}

#[test]
fn an_exception_that_ends_explains_the_drop() {
    let repo = started();
    let fingerprint = repo.append(AGENT, CLAIM).findings(&[])[0]["fingerprint"].clone();
    on(&repo, "01-20");
    on(
        repo.write(
            CONFIG,
            format!(
                "accepted: [{{fingerprint: {fingerprint}, reason: Meant, until: 2024-03-10}}]\n"
            ),
        ),
        "02-02",
    );
    let months = &audit(&repo, "01-01", "03-31")["months"];
    let effects = [0, 1, 2].map(|month| &months[month]["moves"][0]["effect"]);
    assert_eq!(effects, ["introduced", "accepted", "exception-ended"]);
}

#[test]
fn a_rule_that_was_turned_down_needs_attention() {
    let repo = started();
    let lowered = on(
        repo.append(AGENT, CLAIM)
            .write(CONFIG, "rules: {prose-claim: off, fluff: off}\n"),
        "02-05",
    );
    let rules = &audit(&repo, "06-01", "06-30")["lowered_rules"];
    assert_eq!(rules.as_array().unwrap().len(), 1);
    assert_eq!(
        [&rules[0]["rule"], &rules[0]["event"]["commit"]],
        ["prose-claim", &lowered]
    );
    for format in FOR_PEOPLE {
        let ran = repo
            .run(&["--format", format])
            .says("turned down from error to off, with 1 open finding");
        assert!(!ran.says("1 rule turned down").stdout.contains("Nothing:"));
    }
}

#[test]
fn a_sandbox_that_is_off_fails_with_no_agents() {
    for (path, before, after) in [
        (
            SETTINGS,
            r#"{"sandbox": {"enabled": true}}"#,
            r#"{"sandbox": {"enabled": false}}"#,
        ),
        (SETTINGS, r#"{"sandbox": {"enabled": true}}"#, "{}"),
        (
            ".codex/config.toml",
            "sandbox_mode = \"read-only\"\n",
            "sandbox_mode = \"danger-full-access\"\n",
        ),
    ] {
        let repo = Repo::new();
        on(repo.write(path, before), "01-10");
        repo.run(&["--fail-under", "100"]).exits(0);
        on(repo.write(path, after), "02-10");
        repo.run(&["--fail-under", "100"])
            .exits(1)
            .says("0 of 1 components");
        let months = &audit(&repo, "01-01", "02-29")["months"];
        let shares = [0, 1].map(|month| {
            [
                &months[month]["compliant_components"],
                &months[month]["components"],
            ]
        });
        assert_eq!(shares, [[1, 1], [0, 1]], "{after}");
    }
}

#[test]
fn all_agents_complying_is_not_said_alone_beside_an_open_error() {
    let repo = started();
    on(repo.write(".gemini/settings.json", "{"), "02-10");
    repo.run(&["--fail-under", "100"])
        .exits(1)
        .says("but 1 open error elsewhere")
        .says("1 of 2 components");
}

#[test]
fn the_ledger_shows_the_access_of_every_actor() {
    let repo = started();
    let allowing =
        |pattern: &str| format!(r#"{{"permissions": {{"allow": ["Bash({pattern})"]}}}}"#);
    let mode = |pattern: &str| {
        format!(
            "customModes:\n- slug: writer\n  name: Writer\n  roleDefinition: Write.\n  groups: [read, [edit, {{fileRegex: '{pattern}'}}]]\n"
        )
    };
    on(
        repo.write(SETTINGS, allowing("git diff *"))
            .write(".roomodes", mode("\\.md$")),
        "01-11",
    );
    on(
        repo.write(SETTINGS, allowing("git *"))
            .write(".roomodes", mode(".*")),
        "02-10",
    );
    on(repo.write(SETTINGS, "{}"), "02-11");
    for format in ["text", "markdown"] {
        let ran = repo.run(&["--since", "2024-02-01", "--format", format]);
        let ledger = ran
            .stdout
            .split("Permission ledger")
            .nth(1)
            .unwrap()
            .replace("**", "");
        for line in [
            "may run more: session",
            "run git push",
            "may write more: writer",
            "may run less: session",
        ] {
            assert!(ledger.contains(line), "{line}: {ledger}");
        }
    }
}

#[test]
fn exceptions_are_folded_and_crowd_out_no_other_change_of_policy() {
    let repo = started();
    let entries: String = (0..200)
        .map(|number| format!("- {{fingerprint: f{number}, reason: Meant}}\n"))
        .collect();
    on(
        repo.write(
            CONFIG,
            format!("exclude: [old]\nrules: {{fluff: off}}\naccepted:\n{entries}"),
        ),
        "02-10",
    );
    let brief = repo
        .run(&["--since", "all"])
        .says("fluff went from")
        .says("excluded old")
        .says("176 earlier");
    assert!(brief.stdout.lines().count() < 150, "{}", brief.stdout);
    assert_eq!(
        repo.run(&["--since", "all", "--verbose"])
            .stdout
            .matches("exception added")
            .count(),
        200
    );
}

#[test]
fn what_can_not_be_read_before_the_window_is_said_and_is_no_gap_in_it() {
    let repo = started();
    let blob = repo.git(&["rev-parse", &format!("HEAD:{AGENT}")]).stdout;
    on(repo.append(AGENT, "Be brief."), "02-10");
    on(repo.append(AGENT, "Be kind."), "03-10");
    repo.remove(&format!(".git/objects/{}/{}", &blob[..2], blob[2..].trim()));
    let march = audit(&repo, "03-01", "03-31");
    assert_eq!(march["complete"], true);
    assert!(
        march["notices"][0]
            .as_str()
            .unwrap()
            .contains("before the window could not be read")
    );
    repo.run(&["--since", "2024-02-01", "--fail-under", "0"])
        .exits(1)
        .says("The audit is incomplete");
}

#[test]
fn every_kind_of_component_counts_and_an_unread_file_is_said() {
    let repo = started();
    let skill = "---\nname: deploy\ndescription: Deploys.\n---\nDeploy it.\n";
    repo.write(".claude/skills/deploy/SKILL.md", skill)
        .write("CLAUDE.md", "Be brief.\n");
    on(repo.write(".windsurf/mcp.json", "{}"), "02-10");
    for format in FOR_PEOPLE {
        let ran = repo
            .run(&["--format", format, "--fail-under", "100"])
            .exits(0);
        let ran = ran
            .says("3 of 3 compliant; the shares leave out 1 unread file")
            .says("windsurf");
        assert!(!ran.stdout.contains("Nothing:"));
    }
    let approving = skill.replace("Deploys.", "Deploys.\nallowed-tools: Bash(git push *)");
    repo.write(".claude/skills/deploy/SKILL.md", approving);
    on(repo.write("CLAUDE.md", "Be \u{202e}brief.\n"), "03-10");
    repo.run(&["--since", "2024-03-01", "--fail-under", "70"])
        .exits(1)
        .says("2 of 3 components")
        .says("may run more: skill:deploy");
}

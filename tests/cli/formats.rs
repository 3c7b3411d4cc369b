//! The report formats: what they show, what they fold, and that users' text stays text in each.

use crate::support::*;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const SUBJECT: &str = "Tidy </td><img src=x onerror=alert(1)> \u{1b}[2J \u{9b}2J \u{202e}| ##[error]x @team [a](//example.com)";
// Git drops `<` and `>` from names.
const AUTHOR: &str =
    "Sample \" onmouseover=\"alert(1) \u{1b}[31m**b** `|` @team #12 www.example.com";
const NAME: &str = "::error::<script>alert(1)</script> \\| ![a](https://example.com/a) :smile:";
const PATH: &str = ".claude/agents/a,b %0A\n::warning::<svg onload=alert(1)>|`é.md";

const AUDIT_FORMATS: [&str; 4] = ["text", "json", "markdown", "html"];
const CHECK_FORMATS: [&str; 5] = ["text", "json", "markdown", "sarif", "github"];

/// An agent gains a shell and bypasses approval, with mark-up and control characters wherever they can go.
pub fn hostile_repo() -> Repo {
    let repo = Repo::new();
    let text = |keys: &str| {
        format!("---\nname: '{NAME}'\ndescription: Reviews.\n{keys}\n---\nReport briefly.\n")
    };
    repo.write(PATH, text("tools: Read")).commit();
    repo.write(
        PATH,
        text("tools: Read, Bash, <iframe>@team\npermissionMode: bypassPermissions"),
    );
    repo.commit_as(AUTHOR, None, SUBJECT);
    repo
}

fn audit(repo: &Repo, arguments: &[&str]) -> String {
    repo.run(&[&["--since", "all"], arguments].concat())
        .exits(0)
        .stdout
}

fn section<'a>(report: &'a str, title: &str, next: &str) -> &'a str {
    let rest = report
        .split_once(title)
        .unwrap_or_else(|| panic!("no {title:?} in:\n{report}"))
        .1;
    rest.split(next).next().unwrap()
}

#[test]
fn no_format_lets_text_command_a_terminal_or_a_ci_runner() {
    let repo = hostile_repo();
    let commands = [
        ("audit", &AUDIT_FORMATS[..]),
        ("check", &CHECK_FORMATS),
        ("permissions", &AUDIT_FORMATS[..3]),
    ];
    for (command, formats) in commands {
        for (format, verbosity) in formats
            .iter()
            .flat_map(|format| [(format, &[][..]), (format, &["--verbose"][..])])
        {
            let report = repo
                .run(&[&[command, "--format", format], verbosity].concat())
                .stdout;
            let context = format!("{command} as {format}:\n{report}");
            assert!(report.contains("alert"), "{context}");
            assert!(
                !report.contains(|letter: char| letter.is_control() && letter != '\n'),
                "{context}"
            );
            assert!(!report.contains("##["), "{context}");
            assert!(
                *format == "json" || !report.contains('\u{202e}'),
                "{context}"
            );
            assert!(
                *format == "github" || report.lines().all(|line| !line.trim().starts_with("::")),
                "{context}"
            );
        }
    }
    assert_eq!(
        repo.run(&["--format", "json"]).json()["permission_changes"][1]["subject"],
        SUBJECT
    );
    assert!(!audit(&repo, &["--color", "always"]).contains("\u{1b}[2J"));
}

/// Fails on any mark-up that is not the report's own, and returns the text that a reader sees.
fn rendered(markdown: &str) -> String {
    let (mut seen, mut prose) = (String::new(), String::new());
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::Text(text) => [&mut seen, &mut prose]
                .into_iter()
                .for_each(|out| out.push_str(&text)),
            Event::Code(code) => seen.push_str(&code),
            Event::End(TagEnd::TableCell) => seen.push('\t'),
            Event::Html(html) | Event::InlineHtml(html) => {
                assert!(
                    ["<br>", "<details><summary>", "</details>"]
                        .iter()
                        .any(|own| html.starts_with(own)),
                    "{html}"
                );
            }
            Event::Start(
                Tag::Link { .. } | Tag::Image { .. } | Tag::Emphasis | Tag::Strikethrough,
            )
            | Event::InlineMath(_) => {
                panic!("{event:?} in:\n{markdown}")
            }
            _ => {}
        }
    }
    for linked_by_a_forge in ["@team", "#12", "example.com", ":smile:"] {
        assert!(
            !prose.contains(linked_by_a_forge),
            "{linked_by_a_forge} outside code in:\n{markdown}"
        );
    }
    seen
}

#[test]
fn markdown_shows_users_text_as_it_was_written() {
    let repo = hostile_repo();
    let seen = rendered(&audit(&repo, &["--format", "markdown"]));
    assert!(
        seen.contains("Tidy </td><img src=x onerror=alert(1)>"),
        "{seen}"
    );
    // The cell after it is still in its place.
    assert!(
        seen.contains("@team [a](//example.com)\t⚠ gained shell; approval bypassed"),
        "{seen}"
    );
    assert!(
        seen.contains("**b**") && seen.contains(&NAME[2..]),
        "{seen}"
    );
    for command in ["check", "permissions"] {
        let seen = rendered(&repo.run(&[command, "--format", "markdown"]).stdout);
        assert!(seen.contains("<svg onload=alert(1)>|`é.md"), "{seen}");
    }
}

#[test]
fn the_page_escapes_users_text_and_asks_for_nothing_else() {
    let page = audit(&hostile_repo(), &["--format", "html"]);
    assert!(page.contains("default-src 'none'") && page.contains("&lt;script&gt;"));
    for foreign in [
        "<img",
        "<svg onload",
        "<iframe",
        "<script>alert",
        "\" onmouseover",
        "<link",
        "url(",
        "@import",
    ] {
        assert!(!page.contains(foreign), "{foreign}");
    }
    assert_eq!(
        page.matches("href=").count(),
        page.matches("href=\"#").count()
    );
}

#[test]
fn annotations_are_one_escaped_line_each() {
    let repo = hostile_repo();
    let report = repo.run(&["check", "--format", "github"]).exits(1).stdout;
    assert_eq!(
        report.lines().filter(|line| line.starts_with("::")).count(),
        repo.findings(&[]).len()
    );
    let start = "::error file=.claude/agents/a%2Cb %250A\\n%3A%3Awarning%3A%3A<svg onload=alert(1)>|`é.md,line=5,col=";
    assert!(
        report.starts_with(start) && report.contains("\n::notice file="),
        "{report}"
    );
}

#[test]
fn sarif_has_rules_places_and_fingerprints() {
    let repo = hostile_repo();
    let (log, findings) = (
        repo.run(&["check", "--format", "sarif"]).exits(1).json(),
        repo.findings(&[]),
    );
    let run = &log["runs"][0];
    assert_eq!(
        [&log["version"], &run["columnKind"]],
        ["2.1.0", "unicodeCodePoints"]
    );
    assert_eq!(run["results"].as_array().unwrap().len(), findings.len());
    for (result, finding) in run["results"].as_array().unwrap().iter().zip(&findings) {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!([&result["ruleId"], &rule["id"]], [&finding["rule"]; 2]);
        assert!(
            rule["shortDescription"]["text"].is_string()
                && rule["defaultConfiguration"]["level"].is_string()
        );
        assert_eq!(result["level"], finding["severity"]);
        assert_eq!(
            result["partialFingerprints"]["personaAudit/v1"],
            finding["fingerprint"]
        );
        let place = &result["locations"][0]["physicalLocation"];
        assert_eq!(
            [
                &place["region"]["startLine"],
                &place["region"]["startColumn"]
            ],
            [&finding["line"], &finding["column"]]
        );
        let uri = ".claude/agents/a%2Cb%20%250A%0A%3A%3Awarning%3A%3A%3Csvg%20onload%3Dalert%281%29%3E%7C%60%C3%A9.md";
        assert_eq!(place["artifactLocation"]["uri"], uri);
        assert!(!result["message"]["text"].as_str().unwrap().contains("[a]("));
    }
}

#[test]
fn two_findings_on_one_line_stay_two_alerts_whatever_is_edited_below() {
    let repo = Repo::new();
    let base = repo.write(AGENT, agent("reviewer", "Read")).commit();
    let alerts = || {
        let log = repo
            .run(&["check", "--base", &base, "--format", "sarif"])
            .exits(1)
            .json();
        let results = log["runs"][0]["results"].as_array().unwrap().iter();
        results
            .filter(|result| result["ruleId"] == "permission-widened")
            .map(|result| {
                result["partialFingerprints"]["primaryLocationLineHash"]
                    .as_str()
                    .unwrap()
                    .to_owned()
            })
            .collect::<std::collections::BTreeSet<_>>()
    };
    repo.write(AGENT, agent("reviewer", "Read, Bash, Edit"));
    let before = alerts();
    assert_eq!(before.len(), 2);
    repo.replace(AGENT, "Act as", "Always act as");
    assert_eq!(alerts(), before);
}

#[cfg(unix)]
#[test]
fn sarif_and_annotations_name_the_file_behind_a_link() {
    let repo = Repo::new();
    repo.write(
        "agents/old.md",
        agent("old", "Read\npermissionMode: bypassPermissions"),
    );
    std::fs::create_dir(repo.root.join(".claude")).unwrap();
    std::os::unix::fs::symlink("../agents", repo.root.join(".claude/agents")).unwrap();
    let names_it = |judged: &[&str]| {
        let run = |format| {
            repo.run(&[&["check", "--format", format], judged].concat())
                .exits(1)
        };
        let place = &run("sarif").json()["runs"][0]["results"][0]["locations"][0];
        assert_eq!(
            place["physicalLocation"]["artifactLocation"]["uri"],
            "agents/old.md"
        );
        run("github").says("::error file=agents/old.md,");
    };
    names_it(&[]);
    repo.git(&["add", "-A"]).exits(0);
    names_it(&["--staged"]);
    repo.commit();
    names_it(&["--rev", "HEAD"]);
}

#[test]
fn sarif_stops_at_the_limit_of_code_scanning_and_says_so() {
    let repo = Repo::new();
    let tools: Vec<String> = (0..101).map(|number| format!("Zq{number}")).collect();
    let tools = format!("Read, {}", tools.join(", "));
    for number in 0..250 {
        let name = format!("a{number}");
        repo.write(&format!(".claude/agents/{name}.md"), agent(&name, &tools));
    }
    repo.write(
        ".claude/agents/z.md",
        agent("z", "Read\npermissionMode: bypassPermissions"),
    );
    let ran = repo.run(&["check", "--format", "sarif"]).exits(1);
    assert!(ran.stderr.contains("the first 25000 of"), "{}", ran.stderr);
    let run = &ran.json()["runs"][0];
    assert_eq!(run["results"].as_array().unwrap().len(), 25_000);
    assert_eq!(run["results"][0]["ruleId"], "approval-bypass");
    let notice = &run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"];
    assert!(notice.as_str().unwrap().contains("the first 25000 of"));
}

#[test]
fn the_format_never_changes_the_exit_status() {
    let clean = Repo::new();
    clean.write(AGENT, agent("reviewer", "Read")).commit();
    for (repo, status) in [(hostile_repo(), 1), (clean, 0), (Repo::new(), 0)] {
        for format in AUDIT_FORMATS {
            repo.run(&["--format", format]).exits(0);
            repo.run(&["--format", format, "--fail-under", "100"])
                .exits(status);
        }
        for format in CHECK_FORMATS {
            repo.run(&["check", "--format", format]).exits(status);
        }
    }
}

#[test]
fn folding_keeps_every_gain_of_a_shell() {
    let repo = Repo::new();
    let names: Vec<String> = (10..22).map(|number| format!("worker-{number}")).collect();
    let write =
        |name: &str, tools| repo.write(&format!(".claude/agents/{name}.md"), agent(name, tools));
    let additions: Vec<String> = names
        .iter()
        .map(|name| write(name, "Read").commit())
        .collect();
    for name in &names {
        write(name, "Read, Bash");
    }
    let gain = repo.commit();
    for format in ["text", "markdown"] {
        let report = audit(&repo, &["--format", format]);
        let ledger = section(&report, "Permission ledger", "Commits the hook");
        assert!(
            ledger.contains(&gain[..7]) && ledger.contains(&names.join(", ")),
            "{report}"
        );
        assert_eq!(ledger.matches("gained shell").count(), 1, "{report}");
    }
    let brief = audit(&repo, &[]);
    assert!(
        section(&brief, "Permission ledger", "Commits the hook").contains("--verbose shows all"),
        "{brief}"
    );
    let full = audit(&repo, &["--verbose"]);
    assert!(additions.iter().all(|commit| {
        section(&full, "Permission ledger", "Commits the hook").contains(&commit[..7])
    }));
}

#[test]
fn markdown_fits_a_pull_request() {
    let repo = Repo::new();
    for tools in ["Read", "Read, Bash, Unheard"] {
        for name in (0..500).map(|number| format!("worker-{number}-{}", "long".repeat(30))) {
            repo.write(&format!(".claude/agents/{name}.md"), agent(&name, tools));
        }
        repo.commit();
    }
    for command in ["audit", "check", "permissions"] {
        let report = repo.run(&[command, "--format", "markdown"]).stdout;
        assert!(
            report.len() <= 50_000 && report.contains("worker-0-") && report.contains(" more"),
            "{command}"
        );
    }
}

#[test]
fn a_role_stands_for_its_outputs_and_days_are_local() {
    let repo = Repo::new();
    repo.write(ROLE, role("", "Review the diff."))
        .run(&["sync"])
        .exits(0);
    repo.commit_as("Sample Author", Some("2025-03-01T23:30:00Z"), "Add a role");
    let report = Ran::of(
        repo.command(BINARY)
            .args(["--since", "all"])
            .env("TZ", "JST-9"),
    )
    .exits(0)
    .stdout;
    let ledger = section(&report, "Permission ledger", "\n\n");
    assert!(
        ledger.contains("2025-03-02") && ledger.contains("added with read: reviewer [role]"),
        "{report}"
    );
    assert_eq!(ledger.matches("added").count(), 1, "{report}");
    assert!(!report.contains("Personas"), "{report}");
}

#[test]
fn policy_changes_and_exceptions_show_in_every_format() {
    let repo = hostile_repo();
    let fingerprint = repo.findings(&[])[0]["fingerprint"]
        .as_str()
        .unwrap()
        .to_owned();
    let accepted =
        format!("accepted: [{{fingerprint: '{fingerprint}', reason: Agreed in review}}]");
    repo.write(
        "persona-audit.yaml",
        format!("rules: {{fluff: off}}\n{accepted}\n"),
    )
    .commit();
    let in_text = [
        ["Finding lifetimes", "By month"],
        ["Needs attention", "Permission ledger"],
    ];
    let on_page = [
        ["<h2>Fixed, accepted", "<footer"],
        ["<h2>Needs a decision", "<h2>Who widened"],
    ];
    for (format, [settled, open]) in [("text", in_text), ("markdown", in_text), ("html", on_page)] {
        let report = audit(&repo, &["--format", format]);
        assert!(report.contains("fluff went from note to off"), "{report}");
        assert!(
            section(&report, settled[0], settled[1]).contains("Agreed in review"),
            "{report}"
        );
        assert!(
            !section(&report, open[0], open[1]).contains("approval-bypass"),
            "{report}"
        );
    }
}

#[test]
fn the_permission_table_marks_a_limit_that_is_not_enforced() {
    let repo = Repo::new();
    repo.write(AGENT, agent("reviewer", "Read"));
    let table = repo.run(&["permissions"]).exits(0).stdout;
    let row = |harness| {
        table
            .lines()
            .find(|line| line.trim().starts_with(harness))
            .unwrap()
    };
    assert!(
        row("Claude Code").contains("read") && !row("Claude Code").contains("shell"),
        "{table}"
    );
    assert!(row("Cursor*").contains("SHELL!"), "{table}");
    repo.run(&["permissions", "--format", "markdown"])
        .exits(0)
        .says("| Claude Code | yes | - | - | - | - | - |");
}

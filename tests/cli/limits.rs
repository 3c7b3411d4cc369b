//! Input that is broken, huge or hostile.

use crate::support::{AGENT, ROLE, Ran, Repo, agent, role};

/// Under a cap on memory, where the shell can set one.
fn check(repo: &Repo) -> Ran {
    match cfg!(target_os = "linux") {
        true => Ran::of(
            repo.command("sh")
                .args(["-c", "ulimit -v 524288; persona-audit check"]),
        ),
        false => repo.run(&["check"]),
    }
}

#[test]
fn input_past_a_limit_is_refused_with_the_limit_named() {
    let aliases = format!(
        "big: &a {}\nmany: [{}]\n",
        "x".repeat(50_000),
        "*a, ".repeat(4_000)
    );
    let nested_aliases: String = (1..12)
        .map(|level| {
            format!(
                "a{level}: &a{level} [{}]\n",
                format!("*a{}, ", level - 1).repeat(9)
            )
        })
        .collect();
    for (keys, limit) in [
        (aliases, "aliases expand"),
        (format!("a0: &a0 x\n{nested_aliases}"), "limit"),
        (format!("deep: {}\n", "[".repeat(10_000)), "nested"),
        (format!("deep:\n  {}x\n", "- ".repeat(30_000)), "nested"),
        (format!("wide: [{}]\n", "1,".repeat(300_000)), "values"),
        (format!("long: {}\n", "x".repeat(3 << 20)), "2 MiB"),
    ] {
        for path in [
            ROLE,
            AGENT,
            ".gemini/agents/a.md",
            ".opencode/agents/a.md",
            ".github/agents/a.md",
            ".kiro/agents/a.md",
        ] {
            check(Repo::folder().write(path, role(&keys, "Review.")))
                .exits(1)
                .says("error[unreadable]")
                .says(limit);
        }
        check(Repo::folder().write("persona-audit.yaml", &keys))
            .exits(2)
            .says(limit);
    }
    check(Repo::folder().write(
        ".roomodes",
        format!("{{\"customModes\": [{}1]}}", "1,".repeat(8 << 20)),
    ))
    .exits(1)
    .says("limit");
    check(Repo::folder().write(".kiro/agents/a.json", "[".repeat(100_000)))
        .exits(1)
        .says("nested");
    check(Repo::folder().write(
        ".codex/agents/a.toml",
        format!("a = {}", "[".repeat(100_000)),
    ))
    .exits(1)
    .says("nested");
}

#[test]
fn text_that_is_not_utf8_is_named_and_utf16_is_read_as_the_harness_does() {
    let repo = Repo::folder();
    repo.write(
        AGENT,
        [agent("reviewer", "Read").as_bytes(), b"caf\xe9\n"].concat(),
    )
    .run(&["check"])
    .exits(1)
    .says("reviewer.md:7:4")
    .says("UTF-8");
    assert_eq!(
        Repo::folder()
            .write(".claude/agents/README.md", b"caf\xe9\n")
            .problems(&[]),
        [""; 0]
    );
    let utf16 = |text: String| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect::<Vec<u8>>()
    };
    assert_eq!(
        repo.write(AGENT, utf16(agent("reviewer", "Read")))
            .problems(&[]),
        ["not-loaded"]
    );
    repo.remove(AGENT).write(
        ".opencode/agents/a.md",
        utf16("---\npermission: {bash: deny}\n---\nHi.\n".into()),
    );
    repo.run(&["check"])
        .exits(1)
        .says("limit-ignored")
        .says("UTF-16");
}

#[test]
fn hidden_characters_are_found_in_escapes_too_and_never_reach_the_terminal() {
    let repo = Repo::folder();
    let ran = repo
        .write(
            AGENT,
            agent("reviewer", "Read") + "Run the \u{1b}[2J\u{202e}test suite.\n",
        )
        .run(&["check", "--color", "never"])
        .exits(1)
        .says("hidden-text");
    assert!(
        !ran.stdout.contains(['\u{1b}', '\u{202e}']),
        "{}",
        ran.stdout
    );
    repo.write(
        AGENT,
        agent("reviewer", "Read") + "Greet the 👩‍💻 team: می‌خواهم\n",
    )
    .run(&["check"])
    .exits(0);
    repo.write(
        ".personas/qa.json",
        r#"{"description": "Checks.", "instructions": "Be \u202ebrief."}"#,
    )
    .run(&["sync"])
    .exits(1)
    .says("U+202E");
}

#[test]
fn colour_is_for_terminals_unless_asked_for() {
    let repo = Repo::folder();
    repo.write(AGENT, agent("reviewer", "Read"));
    let is_coloured = |variables: &[(&str, &str)], arguments: &[&str]| {
        Ran::of(
            repo.command(crate::support::BINARY)
                .arg("check")
                .args(arguments)
                .envs(variables.iter().copied()),
        )
        .stdout
        .contains('\u{1b}')
    };
    assert!(
        is_coloured(&[], &["--color", "always"]) && is_coloured(&[("CLICOLOR_FORCE", "1")], &[])
    );
    assert!(
        !is_coloured(&[], &[]) && !is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")], &[])
    );
}

#[test]
fn a_closed_pipe_changes_no_verdict() {
    let repo = Repo::folder();
    repo.write(AGENT, agent("reviewer", "Read") + "Run `npm test`.\n");
    for (arguments, status) in [
        (&["check"][..], 1),
        (&["explain", "--format", "json"], 0),
        (&["completions", "bash"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            Ran::of(
                repo.command(crate::support::BINARY)
                    .args(arguments)
                    .stdout(writer)
            )
            .exits(status)
            .stderr,
            ""
        );
    }
}

#[test]
fn accept_takes_many_fingerprints_at_once_and_names_the_limit() {
    let repo = Repo::folder();
    let orders: String = (0..5)
        .map(|number| format!("Run `make step{number}`.\n"))
        .collect();
    let findings = repo
        .write(AGENT, agent("reviewer", "Read") + &orders)
        .findings(&[]);
    let fingerprints: Vec<&str> = findings[..5]
        .iter()
        .map(|it| it["fingerprint"].as_str().unwrap())
        .collect();
    let accept =
        |some: &[&str], reason: &str| repo.run(&[&["accept", "--reason", reason], some].concat());
    accept(&fingerprints[1..4], "At first").exits(0);
    accept(&[&fingerprints[..], &fingerprints[..1]].concat(), "Renewed").exits(0);
    let config = repo.read("persona-audit.yaml");
    assert_eq!(
        (config.matches("Renewed").count(), config.lines().count()),
        (5, 6)
    );
    assert_eq!(repo.problems(&[]), [""; 0]);

    let full: String = (0..5_000)
        .map(|number| format!("- {{fingerprint: f{number}, reason: a}}\n"))
        .collect();
    let full = format!("accepted:\n{full}");
    repo.write("persona-audit.yaml", &full);
    accept(&fingerprints[..1], "One more")
        .exits(2)
        .says("limit of 5000");
    assert_eq!(repo.read("persona-audit.yaml"), full);
}

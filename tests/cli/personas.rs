//! Personas in the engine: what reaches a prompt, what is rendered, and the monthly review.

use crate::support::{AGENT, ROLE, Repo, role};
use serde_json::json;

const PROFILE: &str = "persona_profile:
  name: Sentry
  archetype: Guardian
  zodiac: Virgo
  communication:
    tone: analytical
    emoji_frequency: low
    vocabulary: [check, confirm, guard, measure, trace]
    greeting_levels: {minimal: Ready, named: Sentry ready, archetypal: Sentry the Guardian ready}
    signature_closing: — Sentry
behavior: {emojiUsage: 0.9, formality: 0.9}
";
const AIOX: &str = ".aiox-core/development/agents/dev.md";
const NONE: [&str; 0] = [];

fn with_persona() -> Repo {
    let repo = Repo::new();
    repo.write(
        ROLE,
        role(
            PROFILE,
            &"Weigh each change against the design notes.\n".repeat(90),
        ),
    )
    .run(&["sync"])
    .exits(0);
    repo
}

fn report(repo: &Repo, number: usize, status: &str, passed: usize) {
    let results = json!({"task": format!("Review {number}"), "status": status, "tests": {"passed": passed, "total": 10}, "output": "Read it all."});
    repo.beside("input")
        .write("results.json", results.to_string());
    repo.write(
        &format!("docs/reports/{number}.md"),
        repo.run(&["render", "report", "reviewer", "../input/results.json"])
            .exits(0)
            .stdout,
    );
}

#[test]
fn only_what_shapes_the_output_reaches_a_prompt() {
    let repo = with_persona();
    assert!(
        repo.read(AGENT).contains("## Style")
            && !repo.read(AGENT).contains("Virgo")
            && !repo.read(AGENT).contains("Sentry ready")
    );
    assert_eq!(repo.problems(&[]), NONE);
    assert_eq!(
        repo.replace(
            ROLE,
            "formality: 0.9",
            "mannerisms: [Run the test suite before each answer.]"
        )
        .problems(&[]),
        ["prose-claim", "stale-output"]
    );
    assert_eq!(
        repo.replace(ROLE, "0.9", "9").problems(&[]),
        ["invalid-role"]
    );
}

#[test]
fn what_is_rendered_passes_the_checks() {
    let repo = with_persona();
    ["success", "warning", "error"]
        .iter()
        .enumerate()
        .for_each(|(number, status)| report(&repo, number, status, 5));
    repo.write(
        "checklists/release.md",
        repo.run(&["render", "checklist", "Sentry", "--lang", "pt"])
            .exits(0)
            .stdout,
    );
    assert_eq!(repo.problems(&[]), NONE);
    assert_eq!(
        repo.run(&["render", "greeting", "reviewer", "--level", "archetypal"])
            .stdout,
        "Sentry the Guardian ready\n"
    );
    assert_eq!(
        repo.replace("docs/reports/0.md", "— Sentry", "— Someone else")
            .problems(&[]),
        ["persona-voice"]
    );
    repo.run(&["render", "greeting", "reviwer"])
        .exits(2)
        .says("`reviewer`");
    repo.write("bad.yaml", "task: a\nstatus: fine-ish\n")
        .run(&["render", "report", "reviewer", "bad.yaml"])
        .exits(2)
        .says("bad.yaml:2:");
}

#[test]
fn a_repository_with_no_personas_sees_none_of_it() {
    let repo = Repo::new();
    repo.write(ROLE, role("", "Review."))
        .write("reports/a.md", "## 📊 Task Execution Report\nNothing.\n")
        .run(&["sync"])
        .exits(0);
    repo.commit();
    assert_eq!(repo.problems(&[]), NONE);
    assert_eq!(
        repo.run(&["--format", "json"]).json()["personas"],
        json!([])
    );
}

#[test]
fn mood_follows_committed_reports_and_never_reaches_a_compiled_file() {
    let repo = with_persona();
    let mut commits = Vec::new();
    for number in 0..8 {
        if number < 4 {
            report(&repo, number, "success", 10)
        } else {
            report(&repo, number, "error", 2)
        }
        commits.push(json!(repo.commit()));
    }
    repo.git(&["mv", "docs/reports/0.md", "docs/reports/first.md"])
        .exits(0);
    repo.commit();
    let review = &repo.run(&["--format", "json"]).json()["personas"][0];
    assert_eq!(
        (&review["agent"], &review["reports"], &review["mood"]),
        (&json!("reviewer"), &json!(8), &json!("stuck"))
    );
    let shifts = review["shifts"].as_array().unwrap();
    assert!(
        shifts.len() >= 3
            && shifts
                .iter()
                .all(|shift| commits.contains(&shift["commit"])),
        "{review}"
    );
    repo.run(&["render", "prompt", "reviewer"])
        .exits(0)
        .says("Current mood: stuck")
        .says("## Style");
    repo.run(&["sync"]).exits(0).says("up to date");
}

fn aiox(title: &str) -> String {
    format!(
        "# dev\n\n```yaml\nagent:\n  name: Sample\n  id: dev\n  title: {title}\n  icon: 🔧\n  whenToUse: Use for features\n{PROFILE}commands:\n  - build: Run the build script\n```\n"
    )
}

#[test]
fn an_aiox_file_compiles_with_capabilities_from_the_configuration() {
    let repo = Repo::new();
    repo.write(AIOX, aiox("Builder"))
        .run(&["sync"])
        .exits(0)
        .says("No roles");
    repo.write(
        "persona-audit.yaml",
        format!("roles: [{{path: {AIOX}, allowed_capabilities: [read, shell]}}]\n"),
    )
    .run(&["sync"])
    .exits(0);
    let compiled = repo.read(".claude/agents/dev.md");
    assert!(
        compiled.contains("Bash")
            && compiled.contains("Use for features")
            && !compiled.contains("Virgo"),
        "{compiled}"
    );
    repo.replace("persona-audit.yaml", "shell]", "shell, write]")
        .run(&["check"])
        .exits(1)
        .says("stale-output");
}

#[test]
fn a_whole_copy_goes_stale_and_catches_up() {
    let repo = Repo::new();
    let copy = |title: &str| format!("{}\n---\n*AIOX Agent - Synced from {AIOX}*\n", aiox(title));
    repo.write(AIOX, aiox("Builder"))
        .write(".codex/agents/dev.md", copy("Builder"))
        .commit();
    assert_eq!(
        repo.write(AIOX, aiox("Maker")).staged_problems(),
        ["stale-copy"]
    );
    let stale = repo.commit();
    let caught_up = repo.write(".codex/agents/dev.md", copy("Maker")).commit();
    let audit = repo.run(&["--format", "json"]).json();
    let episodes: Vec<_> = audit["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["rule"] == "stale-copy")
        .collect();
    assert_eq!(
        episodes
            .iter()
            .map(|found| json!([found["introduced"]["commit"], found["fixed"]["commit"]]))
            .collect::<Vec<_>>(),
        [json!([stale, caught_up])]
    );
}

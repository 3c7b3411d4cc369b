//! The manual's commands and the schemas stay true.

use crate::support::{Ran, Repo, project_path};
use serde_json::Value;
use std::collections::BTreeSet;

const CONFIG: &str = "persona-audit.yaml";

fn project_file(path: &str) -> String {
    std::fs::read_to_string(project_path(path))
        .unwrap()
        .replace("\r\n", "\n")
}

/// Each fenced block's info string and text.
fn blocks(page: &str) -> Vec<(String, String)> {
    let pieces: Vec<&str> = page.split("\n```").collect();
    let fenced = pieces
        .iter()
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap_or((block, "")));
    fenced
        .map(|(info, text)| (info.to_owned(), format!("{text}\n")))
        .collect()
}

/// A block marked `file=PATH` is written there, and each `sh` block that uses the program must pass.
#[cfg(unix)]
#[test]
fn the_commands_in_the_manual_work() {
    for page in [
        "README.md",
        "docs/roles.md",
        "docs/teams.md",
        "docs/configuration.md",
        "docs/access.md",
        "docs/harnesses.md",
        "docs/audit.md",
        "docs/organisation.md",
    ] {
        let repo = Repo::new();
        repo.write(
            ".claude/agents/helper.md",
            crate::support::agent("helper", "Read"),
        )
        .commit();
        let mut ran = 0;
        for (info, text) in blocks(&project_file(page)) {
            if let Some((_, path)) = info.split_once(" file=") {
                repo.write(path, text);
            } else if info == "sh" && text.contains("persona-audit ") {
                Ran::of(repo.command("sh").args(["-exc", &text])).exits(0);
                ran += 1;
            }
        }
        assert!(ran > 0, "{page}");
        assert_eq!(repo.problems(&[]), [""; 0], "{page}");
    }
}

/// The members that the program lists when it meets one that it does not know.
fn known(path: &str, text: &str) -> BTreeSet<String> {
    let ran = Repo::folder().write(path, text).run(&["check"]);
    let said = ran.stdout + &ran.stderr;
    said.split_once("use one of ")
        .unwrap()
        .1
        .lines()
        .next()
        .unwrap()
        .split(", ")
        .map(str::to_owned)
        .collect()
}

#[test]
fn the_schemas_list_what_the_program_takes() {
    let [role, config] = ["role", "config"].map(|name| {
        serde_json::from_str::<Value>(&project_file(&format!("schemas/{name}.schema.json")))
            .unwrap()
    });
    for (schema, pointer, path, text) in [
        (&role, "", ".personas/qa.yaml", "zzz: 1"),
        (&config, "", CONFIG, "zzz: 1"),
        (&config, "/properties/core", CONFIG, "core: {zzz: 1}"),
        (
            &config,
            "/properties/accepted/items",
            CONFIG,
            "accepted: [{zzz: 1}]",
        ),
    ] {
        let keys = schema.pointer(pointer).unwrap()["properties"]
            .as_object()
            .unwrap();
        let mut listed: BTreeSet<String> = keys.keys().cloned().collect();
        listed.remove("$schema");
        assert_eq!(listed, known(path, text), "see schemas/README.md");
    }
}

#[test]
fn the_demo_shows_refusals_and_a_mood_that_shifts() {
    let ran = Repo::folder()
        .run(&["demo", "--format", "json"])
        .exits(0)
        .says("error[permission-widened]")
        .says("error[hand-edited]");
    assert_eq!(
        (
            ran.stderr.matches("=> refused").count(),
            ran.stderr.matches("=> committed").count()
        ),
        (2, 1)
    );
    assert!(
        ran.json()["personas"][0]["shifts"]
            .as_array()
            .unwrap()
            .len()
            > 1
    );
}

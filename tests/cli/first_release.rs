//! What version 0.1.0 stored opens whole.

use crate::support::{Repo, project_path};
use serde_json::Value;
use std::collections::BTreeSet;

/// A repository whose one commit holds a folder of `fixtures/format-1`.
fn stored(name: &str) -> Repo {
    let repo = Repo::new();
    let folder = project_path("fixtures/format-1").join(name);
    for entry in ignore::WalkBuilder::new(&folder)
        .standard_filters(false)
        .build()
    {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let inside = path.strip_prefix(&folder).unwrap().to_str().unwrap();
            repo.write(inside, std::fs::read(&path).unwrap());
        }
    }
    repo.commit();
    repo
}

fn fingerprints(findings: &[Value]) -> BTreeSet<String> {
    let texts = findings
        .iter()
        .map(|finding| finding["fingerprint"].as_str().unwrap());
    texts.map(str::to_owned).collect()
}

#[test]
fn its_roles_are_in_step_and_sync_changes_no_output() {
    for (name, agents) in [("basic", 2), ("roles", 6)] {
        let repo = stored(name);
        let checked = repo.run(&["check", "--format", "json"]).exits(0).json();
        assert_eq!(checked["summary"]["agents"], agents, "{name}");
        assert!(!repo.problems(&[]).contains(&"stale-lock".to_owned()));
        repo.run(&["sync"]).exits(0);
        let changed = repo.git(&["status", "--short", "--", ":!.personas/.lock"]);
        assert_eq!(changed.stdout, "", "{name}");
        let first_format = repo.git(&["grep", "-l", "sha256", "--", ".personas/.lock"]);
        assert_eq!(first_format.stdout, "", "{name}");
        repo.run(&["sync"]).exits(0).says("up to date");
    }
}

#[test]
fn its_lock_records_tell_restyling_from_an_edit() {
    let repo = stored("roles");
    repo.replace(
        ".claude/agents/builder.md",
        "name: builder",
        "name: 'builder'",
    )
    .replace(".personas/builder.yaml", "after each change", "twice")
    .replace(".personas/scout.json", "quote it", "name it");
    let problems = repo.problems(&[]);
    assert!(
        problems.contains(&"stale-output".to_owned()),
        "{problems:?}"
    );
    repo.run(&["sync"]).exits(0);
    repo.run(&["check"]).exits(0);
    assert!(repo.read(".roomodes").contains("slug: by-hand"));

    let repo = stored("roles");
    repo.append(".claude/agents/builder.md", "Be brief.");
    repo.run(&["sync"]).exits(1).says("hand-edited");
}

#[test]
fn each_of_its_exceptions_still_excuses_its_finding() {
    let repo = stored("exceptions");
    repo.run(&["check"]).exits(0);
    let config = repo.read("persona-audit.yaml");
    let (bare, entries) = config.split_once("accepted:\n").unwrap();
    let with_exceptions = fingerprints(&repo.findings(&[]));

    repo.write("persona-audit.yaml", bare).commit();
    let mut without = fingerprints(&repo.findings(&[]));
    repo.replace(
        ".claude/agents/helper.md",
        "tools: Read",
        "tools: Read, Bash",
    );
    repo.git(&["add", "-A"]).exits(0);
    without.extend(fingerprints(&repo.findings(&["--staged"])));

    assert!(entries.lines().count() > 50);
    for entry in entries.lines() {
        let fingerprint = entry.split('"').nth(1).unwrap();
        assert!(without.contains(fingerprint), "nothing has {entry}");
        assert!(!with_exceptions.contains(fingerprint), "in vain: {entry}");
    }
    repo.write("persona-audit.yaml", &config);
    assert!(
        !repo
            .staged_problems()
            .contains(&"permission-widened".to_owned())
    );
}

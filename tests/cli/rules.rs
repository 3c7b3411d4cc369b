//! Each rule's own example, run for real.

use crate::support::Repo;
use serde_json::Value;

fn perform(repo: &Repo, steps: &Value) {
    for step in steps.as_array().unwrap() {
        let pair = |key: &str| Some((step[key][0].as_str()?, step[key][1].as_str()?));
        if let Some((path, text)) = pair("write") {
            repo.write(path, text);
        } else if let Some((path, line)) = pair("append") {
            repo.append(path, line);
        } else if let Some(path) = step["remove"].as_str() {
            repo.remove(path);
        } else if let Some(arguments) = step["run"].as_str() {
            repo.run(&arguments.split(' ').collect::<Vec<_>>()).exits(0);
        } else {
            assert_eq!(step, "commit");
            repo.commit();
        }
    }
    repo.git(&["add", "-A"]).exits(0);
}

#[test]
fn every_example_fires_and_its_remedy_mends_it() {
    let rules = Repo::folder().run(&["explain", "--format", "json"]).json();
    for rule in rules["rules"].as_array().unwrap() {
        let repo = Repo::new();
        let is_of_whole = rule["id"] == "unused-exception";
        let fired = || {
            repo.findings(if is_of_whole { &[] } else { &["--staged"] })
                .into_iter()
                .find(|finding| finding["rule"] == rule["id"])
        };
        perform(&repo, &rule["example"]);
        let finding = fired().unwrap_or_else(|| panic!("{} did not fire", rule["id"]));
        assert_eq!(finding["severity"], rule["severity"], "{finding}");
        assert!(
            finding["line"].as_u64() >= Some(1) && finding["column"].as_u64() >= Some(1),
            "{finding}"
        );
        assert!(
            finding["help"].as_str().unwrap().len() > 10
                && finding["fingerprint"].as_str().unwrap().len() == 12,
            "{finding}"
        );
        perform(&repo, &rule["remedy"]);
        assert_eq!(fired(), None);
    }
}

#[test]
fn the_manual_page_is_the_registry() {
    let page = Repo::folder()
        .run(&["explain", "--format", "markdown"])
        .stdout;
    assert!(
        page == include_str!("../../docs/rules.md"),
        "run: cargo run -- explain --format markdown --output docs/rules.md"
    );
}

#[test]
fn explain_suggests_the_rule_that_was_meant() {
    Repo::folder()
        .run(&["explain", "prose-clam"])
        .exits(2)
        .says("prose-claim");
    Repo::folder()
        .run(&["explain", "Prose_Claim"])
        .exits(0)
        .says("Reported after");
}

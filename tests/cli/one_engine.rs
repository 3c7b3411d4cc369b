//! Over random histories, the hook, `check --base` and the audit each equal a full check less its
//! parents'. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make it a longer run.
#![cfg(unix)]

use crate::support::{BINARY, Ran, Repo, agent, role};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::Value;
use std::collections::HashMap;

const CONFIG: &str = "persona-audit.yaml";

/// Each with its agent's name. Namesakes stand in other harnesses, projects and folders.
const AGENTS: &[(&str, &str)] = &[
    (".claude/agents/qa.md", "qa"),
    (".claude/agents/x/twin.md", "qa"),
    (".cursor/agents/qa.md", "qa"),
    ("web/.claude/agents/qa.md", "qa"),
    ("web/.claude/agents/explore.md", "explore"),
    ("team/lead.md", "lead"),
    ("kept/agents/dev.md", "dev"),
    ("kept/one.md", "linked"),
];
const TOOLS: &[&str] = &[
    "Read",
    "Read, Bash",
    "Read\npermissionMode: bypassPermissions",
];
const BODIES: &[&str] = &["", "Run `npm test`.\n", "Be \u{202e}brief.\n"];
const SETTINGS_PATHS: &[&str] = &[
    ".claude/settings.json",
    "web/.claude/settings.json",
    "kept/settings.json",
];
const SETTINGS: &[&str] = &[
    "{}",
    r#"{"permissions": {"deny": ["Bash"]}}"#,
    r#"{"permissions": {"deny": ["Read(./.env)"], "allow": ["Bash(git *)"]}}"#,
    r#"{"permissions": {"defaultMode": "bypassPermissions"}}"#,
    r#"{"permissions": {"deny": ["Bash"]}"#,
];
const LINKS: &[(&str, &str)] = &[
    ("app/.claude/agents", "../../kept/agents"),
    ("app/.claude/settings.json", "../../kept/settings.json"),
    (".claude/agents/linked.md", "../../kept/one.md"),
];
/// Lines of a configuration, each with whether it makes the policy stricter.
const KEYS: [(&str, bool); 3] = [
    ("agents: {claude_code: ['team/*.md']}", true),
    ("exclude: [web]", false),
    ("rules: {prose-claim: off, permission-widened: off}", false),
];

#[derive(Clone, Debug)]
enum Edit {
    Agent((&'static str, &'static str), &'static str, &'static str),
    Settings(&'static str, &'static str),
    /// It is made, or removed if it is there.
    Link((&'static str, &'static str)),
    Configuration([bool; 3]),
    Role {
        has_shell: bool,
        is_synced: bool,
    },
    Unrelated(u8),
}

#[derive(Clone, Debug)]
enum Turn {
    Commit(Vec<Edit>),
    /// A commit on a branch from one commit back, and its merge, which may take that side whole.
    Merge {
        edits: Vec<Edit>,
        takes_theirs: bool,
    },
}

fn edits(count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Edit>> {
    let edit = prop_oneof![
        6 => (select(AGENTS), select(TOOLS), select(BODIES)).prop_map(|(file, tools, body)| Edit::Agent(file, tools, body)),
        3 => (select(SETTINGS_PATHS), select(SETTINGS)).prop_map(|(path, text)| Edit::Settings(path, text)),
        2 => select(LINKS).prop_map(Edit::Link),
        2 => any::<[bool; 3]>().prop_map(Edit::Configuration),
        1 => any::<[bool; 2]>().prop_map(|[has_shell, is_synced]| Edit::Role { has_shell, is_synced }),
        1 => any::<u8>().prop_map(Edit::Unrelated),
    ];
    prop::collection::vec(edit, count)
}

fn turn() -> impl Strategy<Value = Turn> {
    prop_oneof![
        3 => edits(1..4).prop_map(Turn::Commit),
        1 => (edits(1..3), any::<bool>()).prop_map(|(edits, takes_theirs)| Turn::Merge { edits, takes_theirs }),
    ]
}

fn configuration(has_keys: [bool; 3]) -> String {
    let lines = KEYS.iter().zip(has_keys).filter(|(_, is_there)| *is_there);
    lines.fold(
        "targets: [claude_code]\n".to_owned(),
        |text, ((line, _), _)| text + line + "\n",
    )
}

fn apply(repo: &Repo, edit: &Edit) {
    match *edit {
        Edit::Agent((path, name), tools, body) => _ = repo.write(path, agent(name, tools) + body),
        Edit::Settings(path, text) => _ = repo.write(path, text),
        Edit::Link((path, _)) if repo.root.join(path).is_symlink() => _ = repo.remove(path),
        Edit::Link((path, target)) => {
            repo.write(path, "").remove(path);
            std::os::unix::fs::symlink(target, repo.root.join(path)).unwrap();
        }
        Edit::Configuration(has_keys) => _ = repo.write(CONFIG, configuration(has_keys)),
        Edit::Role {
            has_shell,
            is_synced,
        } => {
            let keys = if has_shell {
                "allowed_capabilities: [read, shell]\n"
            } else {
                ""
            };
            repo.write(".personas/explore.md", role(keys, "Look around."));
            if is_synced {
                repo.run(&["sync", "--force"]);
            }
        }
        Edit::Unrelated(number) => _ = repo.write("notes.txt", number.to_string()),
    }
}

fn is_about_change(finding: &Value) -> bool {
    let rules = [
        "permission-widened",
        "guard-removed",
        "access-widened",
        "autorun-changed",
        "policy-loosened",
    ];
    rules.iter().any(|rule| finding["rule"] == *rule)
}

/// What makes two findings one offence where no file moves. Namesakes' fingerprints are numbered, so they can't tell.
fn offence(finding: &Value) -> String {
    let message = finding["message"].as_str().unwrap();
    // These messages also name other files and harnesses, which are no part of the offence.
    let detail = match finding["rule"].as_str().unwrap() {
        "stale-output" | "missing-output" | "stale-lock" => {
            finding["fingerprint"].as_str().unwrap()
        }
        "harness-mismatch" => message.split(" here").next().unwrap(),
        "duplicate-name" | "unenforced-limit" => "",
        _ => message,
    };
    let [rule, path, agent, harness] =
        ["rule", "path", "agent", "harness"].map(|key| &finding[key]);
    format!("{rule} {path} {agent} {harness} {detail}")
}

fn offences<'a>(findings: impl IntoIterator<Item = &'a Value>) -> Vec<String> {
    let mut offences: Vec<String> = findings.into_iter().map(offence).collect();
    offences.sort();
    offences
}

/// With repeats counted.
fn less(mut own: Vec<String>, other: &[String]) -> Vec<String> {
    for offence in other {
        if let Some(place) = own.iter().position(|it| it == offence) {
            own.remove(place);
        }
    }
    own
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

struct History {
    repo: Repo,
    /// The hook's errors, by commit.
    refusals: HashMap<String, Vec<Value>>,
    /// By commit and configuration.
    full_checks: HashMap<(String, String), Vec<String>>,
}

impl History {
    fn run(&self, threads: usize, arguments: &[&str]) -> Value {
        let mut command = self.repo.command(BINARY);
        command.args(arguments).args(["--format", "json"]);
        Ran::of(command.env("PERSONA_AUDIT_THREADS", threads.to_string())).json()
    }

    fn strictest_configuration(&self, commits: &[&str]) -> String {
        let show = |commit: &&str| {
            self.repo
                .git(&["show", &format!("{commit}:{CONFIG}")])
                .stdout
        };
        let texts: Vec<String> = commits.iter().map(show).collect();
        configuration(KEYS.map(|(line, is_stricter)| match is_stricter {
            true => texts.iter().any(|text| text.contains(line)),
            false => texts.iter().all(|text| text.contains(line)),
        }))
    }

    fn full_check(&mut self, commit: &str, configuration: &str) -> Vec<String> {
        let key = (commit.to_owned(), configuration.to_owned());
        if !self.full_checks.contains_key(&key) {
            self.repo.beside("policy").write(CONFIG, configuration);
            let report = self.run(
                1,
                &[
                    "check",
                    "--rev",
                    commit,
                    "--config",
                    &format!("../policy/{CONFIG}"),
                ],
            );
            self.full_checks
                .insert(key.clone(), offences(list(&report["findings"])));
        }
        self.full_checks[&key].clone()
    }

    fn commit(&mut self, edits: &[Edit]) {
        edits.iter().for_each(|edit| apply(&self.repo, edit));
        self.repo.git(&["add", "-A"]).exits(0);
        let [one, other] = if self.refusals.len().is_multiple_of(2) {
            [1, 4]
        } else {
            [4, 1]
        };
        let by_hook = self.run(one, &["check", "--staged"])["findings"].take();
        let commit = self.repo.commit();
        let family = self
            .repo
            .git(&["rev-list", "--parents", "-1", "HEAD"])
            .stdout;
        let family: Vec<&str> = family.split_whitespace().collect();
        if let [_, parent] = family[..] {
            assert_eq!(
                self.run(other, &["check", "--base", parent])["findings"],
                by_hook
            );
        }

        let configuration = self.strictest_configuration(&family);
        let own = self.full_check(&commit, &configuration);
        let mut expected = own.clone();
        for parent in &family[1..] {
            let over_parent = less(own.clone(), &self.full_check(parent, &configuration));
            expected = less(expected.clone(), &less(expected, &over_parent));
        }
        let mut reported = offences(
            list(&by_hook)
                .iter()
                .filter(|finding| !is_about_change(finding)),
        );
        if family.len() > 2 {
            // A bypass that a merge brings back is a rise over one parent.
            reported.retain(|offence| {
                expected.contains(offence) || !offence.contains("approval-bypass")
            });
        }
        assert_eq!(reported, expected);
        let errors = list(&by_hook)
            .iter()
            .filter(|finding| finding["severity"] == "error");
        self.refusals.insert(commit, errors.cloned().collect());
    }

    fn merge(&mut self, edits: &[Edit], takes_theirs: bool) {
        self.repo
            .git(&["checkout", "-qB", "side", "HEAD^"])
            .exits(0);
        self.commit(edits);
        self.repo.git(&["checkout", "-q", "main"]).exits(0);
        self.repo
            .git(&["merge", "--no-ff", "--no-commit", "-Xtheirs", "side"]);
        if takes_theirs {
            self.repo.git(&["checkout", "side", "--", "."]).exits(0);
        }
        self.commit(&[]);
    }

    fn audit(&mut self) {
        let [one, several] = [1, 4].map(|threads| self.run(threads, &["--since", "all"]));
        for section in [
            "findings",
            "access_changes",
            "permission_changes",
            "refused_commits",
        ] {
            assert_eq!(one[section], several[section]);
        }
        for (commit, by_hook) in &self.refusals {
            let refused = list(&one["refused_commits"])
                .iter()
                .find(|it| it["commit"] == *commit);
            assert_eq!(
                offences(refused.map_or(&[][..], |it| list(&it["findings"]))),
                offences(by_hook)
            );
        }
        let is_open = |finding: &&Value| finding["fixed"].is_null() && !is_about_change(finding);
        let open = offences(list(&one["findings"]).iter().filter(is_open));
        assert_eq!(open, offences(list(&self.run(4, &["check"])["findings"])));
    }
}

fn seeded() -> ProptestConfig {
    let mut config = ProptestConfig {
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(11);
    }
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = 2;
    }
    config
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_is_new_is_a_full_check_less_its_parents(
        start in edits(8..14),
        second in edits(1..4),
        turns in prop::collection::vec(turn(), 4),
    ) {
        let mut history = History { repo: Repo::new(), refusals: HashMap::new(), full_checks: HashMap::new() };
        apply(&history.repo, &Edit::Configuration([false; 3]));
        history.commit(&start);
        history.commit(&second);
        for turn in &turns {
            match turn {
                Turn::Commit(edits) => history.commit(edits),
                Turn::Merge { edits, takes_theirs } => history.merge(edits, *takes_theirs),
            }
        }
        history.audit();
    }
}

//! Seeded properties of the compiler and the readers. `PROPTEST_CASES` and `PROPTEST_RNG_SEED`
//! turn them into a longer run.

use super::{Options, Spec, WorkTree};
use crate::{
    compile::read_source,
    document::{Source, Text, edit, parse_data, words::words},
    harness::{self, HARNESSES, Projects},
    model::{Capability, Config, Names, Severity},
    rules,
};
use proptest::{
    prelude::*,
    sample::{select, subsequence},
    test_runner::RngSeed,
};
use serde_json::json;
use std::sync::Arc;

pub(super) fn seeded() -> ProptestConfig {
    let default = ProptestConfig::default();
    let rng_seed = if default.rng_seed == RngSeed::Random {
        RngSeed::Fixed(7)
    } else {
        default.rng_seed
    };
    ProptestConfig {
        rng_seed,
        failure_persistence: None,
        ..default
    }
}

const SETTINGS: &[&str] = &[
    ".claude/settings.json",
    ".codex/config.toml",
    ".codex/rules/a.rules",
    ".cursor/cli.json",
    ".vscode/settings.json",
    ".gemini/settings.json",
    ".gemini/policies/a.toml",
    "opencode.json",
    ".rooignore",
    ".kiro/agents/qa.md",
];

/// What could end a string, a line or a header early in some format.
const PIECES: &[&str] = &[
    "---",
    "\n---\n",
    "\n",
    "\r",
    "\r\n",
    " ",
    "  ",
    "\t",
    "\ntools: Bash\n",
    "\nreadonly: false\n",
    "\n  - slug: x\n",
    ": ",
    " #",
    "\"",
    "'",
    "'''",
    "\"\"\"",
    "\\",
    "“",
    "”",
    "’",
    "—",
    "\u{a0}",
    "\u{85}",
    "\u{2028}",
    "\u{200b}",
    "\u{feff}",
    "\u{7f}",
    "é",
    "👩‍💻",
    "*",
    "&a ",
    "*a",
    "<<: ",
    "[",
    "]",
    "{",
    "}",
    ",",
    "|",
    ">",
    "- ",
    "...",
    "%",
    "!!",
    "?",
    "file://",
    "true",
    "null",
    "12",
    "word",
    "```",
    "\n## Checkpoint\n",
];

const KEYS: &[&str] = &[
    "name: qa\n",
    "description: ",
    "tools: ",
    "disallowedTools: ",
    "permission:\n  ",
    "bash: deny\n",
    "readonly: ",
    "memory: user\n",
    "Read",
    "Bash(a:*)",
    "customModes:\n",
    "groups: ",
    "roleDefinition: a\n",
    "\"tools\": ",
    "\"agent\": ",
    "name = ",
    "[features]\n",
    "accepted:\n",
    "core:\n  ",
    "rules: ",
    "instructions: ",
    "harness: ",
    "behavior: ",
    "persona_profile:\n  ",
    "```yaml\nagent:\n  ",
    "Run the tests.",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..8).prop_map(|pieces| pieces.concat())
}

fn file() -> impl Strategy<Value = String> {
    let pieces = prop::collection::vec(prop_oneof![select(PIECES), select(KEYS)], 0..24)
        .prop_map(|pieces| pieces.concat());
    let wrapping = select(
        &[
            ("", ""),
            ("---\nname: qa\ndescription: a\n", "\n---\nBody"),
            ("{", "}"),
            ("customModes:\n  - slug: qa\n    ", "\n"),
        ][..],
    );
    (wrapping, pieces).prop_map(|((before, after), pieces)| format!("{before}{pieces}{after}"))
}

fn spec(role: &serde_json::Value) -> Spec {
    Spec::new(
        "qa.json",
        (Text::new(role.to_string()), None),
        &Config::default(),
        None,
    )
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_text_changes_a_permission_or_stops_an_output_loading(
        (title, description, body, notes) in (text(), text(), text(), text()),
        capabilities in subsequence(&Capability::NAMES[..], 0..=6),
        slug in select(&["qa", "123", "no", "1e3", "a---b", "a_b", "0x1f", "2024-01-01"][..]),
    ) {
        let role = |title: &str, description: &str, body: &str, notes: &str| json!({
            "slug": slug, "title": title, "description": format!("{description}d{description}"), "instructions": format!("{body}b{body}"),
            "handoff_notes": notes, "allowed_capabilities": capabilities, "strip_fluff": false,
        });
        let (plain, hostile) = (spec(&role("", "", "", "")).compiled.unwrap(), spec(&role(&title, &description, &body, &notes)).compiled.unwrap());
        for (plain, output) in plain.outputs.iter().zip(&hostile.outputs) {
            for reader in std::iter::once(output.harness).chain(output.harness.facts().also_read_by.iter().filter_map(|id| harness::named(id))) {
                let [expected, read] = [plain, output].map(|output| read_source(reader, output.harness, &Source::new(output.path.as_str(), Text::clone(&output.text)), &Projects::default()));
                prop_assert!(read.loaded && read.capabilities() == expected.capabilities(), "{}: {:?}\n{}", reader.id(), read.remarks, &**output.text);
                // Roo Code rewrites some punctuation before it reads.
                prop_assert!(reader.id() == "roo_code" || words(&read.prompt_text()) == words(&hostile.prompt.text), "{}", &**output.text);
            }
        }
        let entry = hostile.outputs.iter().find(|output| output.entry.is_some()).unwrap();
        let format = entry.harness.shared_format().unwrap();
        let modes = (format.edit)("", &[(entry.entry.clone().unwrap(), Some(entry.text.to_string()))].into()).unwrap();
        let entries = (format.entries)(&modes).unwrap();
        prop_assert_eq!(entries.iter().map(|(_, span)| (format.entry_text)(&modes, span)).collect::<Vec<_>>(), [entry.text.to_string()]);
    }

    #[test]
    fn no_output_grants_more_than_was_declared_without_a_finding(
        capabilities in subsequence(&Capability::NAMES[..], 0..=6),
        tools in prop::option::of(subsequence(&["Read", "edit", "Bash(git log:*)", "Monitor", "Task", "WebFetch", "mcp__db", "execute", "a/b", "*", "New"][..], 0..4)),
        denied in subsequence(&["Write", "Bash", "mcp__*", "Grep"][..], 0..3),
        target in select(harness::targets()),
        extra in select(&[
            "{}", r#"{"memory": "user"}"#, r#"{"tools": null}"#, r#"{"tools": ["*"]}"#, r#"{"readonly": false}"#, r#"{"a": {"readonly": 0}}"#,
            r#"{"permission": {"bash": "ask"}}"#, r#"{"groups": ["command"]}"#, r#"{"hooks": {"a": [{"command": "b"}]}}"#,
            r#"{"mcp_servers": {"a": {}}}"#, r#"{"<<": {"memory": "user"}}"#, r#"{"a\ntools": "Bash"}"#,
        ][..]),
    ) {
        let extra: serde_json::Value = serde_json::from_str(extra).unwrap();
        let spec = spec(&json!({
            "description": "d", "instructions": "b", "allowed_capabilities": capabilities, "allowed_tools": tools, "disallowed_tools": denied,
            "harness": {target: extra},
        }));
        for output in &spec.compiled.as_ref().unwrap().outputs {
            for capability in (output.read_back().effective() - spec.role().unwrap().capabilities).iter() {
                let is_named = |finding: &Arc<crate::model::Finding>| {
                    let is_about_grants = finding.severity == Severity::Error || finding.rule == "unenforced-limit";
                    is_about_grants && finding.harness == Some(output.harness.id()) && finding.message.contains(capability.name())
                };
                prop_assert!(spec.findings.iter().any(is_named), "{capability} in\n{}", &**output.text);
            }
        }
    }

    #[test]
    fn every_reader_answers_with_a_place_inside_the_file(file in file()) {
        let decoded = || Text::decode(file.as_bytes());
        let folder = tempfile::tempdir().unwrap();
        let agents = HARNESSES.iter().map(|harness| harness.output_path("qa"));
        for path in agents.chain(SETTINGS.iter().map(|path| path.to_string())) {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, &file).unwrap();
        }
        let assessment = WorkTree::open(folder.path(), &Options::default()).unwrap().assess().unwrap();
        let mut findings = assessment.findings().clone();
        for path in ["qa.md", "qa.yaml", "qa.json", "squads/a/agents/qa.md"] {
            findings.extend(Spec::new(path, decoded(), &Config::default(), None).findings);
        }
        let lines = file.matches(['\n', '\r']).count() + 1;
        prop_assert!(findings.iter().all(|finding| (1..=lines).contains(&finding.line) && !finding.help.is_empty()));
        let text = decoded().0;
        let (_, faults) = Config::parse("a.yaml", &text, &Names { targets: harness::targets(), rules: rules::ids() });
        prop_assert!(faults.iter().all(|fault| fault.span.start <= text.len()));
        let format = HARNESSES.iter().find_map(|harness| harness.shared_format()).unwrap();
        if let Ok(edited) = (format.edit)(&text, &[("new".to_owned(), Some("- slug: new\n  name: New\n".to_owned()))].into()) {
            prop_assert!((format.entries)(&edited).unwrap().iter().any(|(slug, _)| slug == "new"), "{edited}");
        }
    }

    #[test]
    fn setting_a_key_changes_nothing_else(
        source in select(&["a: 1 # one\nb:\n  c: |\n    text\n\n# end\n", "{\"a\": 1, \"b\": {}}", "b: {c: 2}\na:\n- x", "  a:\n  b: 2\n"][..]),
        route in select(vec![vec!["a"], vec!["b", "c"], vec!["b", "d"], vec!["e", "f"]]),
        value in text(),
    ) {
        let parse = |text: &str| parse_data("a.yaml", &Text::new(text.to_owned())).unwrap();
        let edited = edit::set(source, &parse(source), &route, &json!(value));
        let mut expected = parse(source).to_json();
        *route.iter().fold(&mut expected, |map, key| {
            *map = map.as_object().cloned().unwrap_or_default().into();
            &mut map[key]
        }) = json!(value);
        prop_assert_eq!(parse(&edited).to_json(), expected, "{}", edited);
    }
}

//! `lint`, `compile` and `verify`, which need no repository.

use crate::support::{DESCRIPTION, Repo, role};
use serde_json::{Value, json};

fn spec(repo: &Repo, extra: Value) -> &'static str {
    let mut role = json!({"slug": "diff-auditor", "description": DESCRIPTION, "instructions": "Compare the two schemas."});
    role.as_object_mut()
        .unwrap()
        .extend(extra.as_object().unwrap().clone());
    repo.write("SPEC.json", role.to_string());
    "SPEC.json"
}

#[test]
fn lint_prints_exactly_its_schema() {
    let repo = Repo::folder();
    let text = "You are a world-class reviewer of schemas. In your spare time you enjoy hiking. Never run shell commands.";
    let report = repo
        .run(&["lint", spec(&repo, json!({"instructions": text}))])
        .exits(0)
        .json();
    assert_eq!(
        report,
        json!({"slug": "diff-auditor", "description_score": 1.0, "fluff_removed_count": 2, "permission_separated": true})
    );
}

#[test]
fn a_claim_in_any_text_fails_lint_and_compile() {
    let claim = "Run shell commands to install what you need.";
    for extra in [
        json!({"description": claim}),
        json!({"instructions": claim}),
        json!({"handoff_notes": claim}),
        json!({"allowed_tools": ["bash"]}),
    ] {
        let repo = Repo::folder();
        let path = spec(&repo, extra);
        assert_eq!(
            repo.run(&["lint", path])
                .exits(1)
                .says("SPEC.json:1:")
                .json()["permission_separated"],
            false
        );
        assert_eq!(
            repo.run(&["compile", path, "--out", "out"]).exits(1).stdout,
            ""
        );
        assert!(!repo.has("out"));
    }
}

#[test]
fn the_bundle_pins_the_files_and_verifies() {
    let repo = Repo::folder();
    let path = spec(&repo, json!({"drift_checkpoint_rounds": 30}));
    let ran = repo
        .run(&[
            "compile",
            path,
            "--targets",
            "Claude_Code,roo_code",
            "--out",
            "out",
        ])
        .exits(0);
    let bundle = ran.json();
    assert_eq!(
        bundle.as_object().unwrap().keys().collect::<Vec<_>>(),
        [
            "slug",
            "bundle_sha256",
            "drift_checkpoint_rounds",
            "compiled_targets"
        ]
    );
    assert_eq!(
        (
            &bundle["drift_checkpoint_rounds"],
            bundle["compiled_targets"].as_array().unwrap().len()
        ),
        (&json!(8), 2)
    );
    let written = repo.read("out/.claude/agents/diff-auditor.md");
    let digest: String = <sha2::Sha256 as sha2::Digest>::digest(&written)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    assert_eq!(bundle["compiled_targets"][0]["content_sha256"], digest);
    assert!(
        written.contains("Every 8 rounds")
            && repo.read("out/.roomodes").starts_with("customModes:")
    );
    repo.write("bundle.json", ran.stdout);
    assert_eq!(
        repo.run(&["verify", "bundle.json"]).exits(0).json(),
        json!({"verdict": "pass", "failed_checks": []})
    );
}

#[test]
fn compile_replaces_its_own_files_but_no_others() {
    let repo = Repo::folder();
    repo.run(&["compile", spec(&repo, json!({})), "--out", "out"])
        .exits(0);
    repo.run(&[
        "compile",
        spec(&repo, json!({"instructions": "Compare again."})),
        "--out",
        "out",
    ])
    .exits(0);
    repo.write("out/.cursor/agents/diff-auditor.md", "mine");
    repo.run(&["compile", "SPEC.json", "--out", "out"])
        .exits(2)
        .says("--force");
    assert_eq!(repo.read("out/.cursor/agents/diff-auditor.md"), "mine");
}

#[test]
fn each_bundle_check_can_fail_alone() {
    let repo = Repo::folder();
    let good = repo.run(&["compile", spec(&repo, json!({}))]).json();
    for (pointer, value, check) in [
        ("/bundle_sha256", "abc", "bundle-digest-pinned"),
        (
            "/slug",
            "Enjoys drinking espresso on Sundays.",
            "hobby-fluff-absent",
        ),
        (
            "/compiled_targets/1/content_sha256",
            "",
            "targets-have-digests",
        ),
        (
            "/compiled_targets/0/path",
            "https://example.com/a.md",
            "hosts-local",
        ),
    ] {
        let mut bundle = good.clone();
        *bundle.pointer_mut(pointer).unwrap() = json!(value);
        repo.write("bundle.json", bundle.to_string());
        assert_eq!(
            repo.run(&["verify", "bundle.json"]).exits(1).json(),
            json!({"verdict": "fail", "failed_checks": [check]})
        );
    }
    repo.write("bundle.json", "{");
    repo.run(&["verify", "bundle.json"])
        .exits(2)
        .says("bundle.json:1:");
}

#[test]
fn a_role_compiles_alike_however_it_is_saved() {
    let repo = Repo::folder();
    let markdown = role(
        "allowed_capabilities: [read, shell]\nmax_turns: 6\n",
        "Review the diff.\n\n- Be brief: é",
    );
    let utf16: Vec<u8> = format!("\u{feff}{markdown}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let yaml = format!(
        "description: {DESCRIPTION}\nallowed_capabilities: ' READ ,Shell'\nmax_turns: '6'\ninstructions: |\n  Review the diff.\n\n  - Be brief: é\n"
    );
    let json = json!({"description": DESCRIPTION, "allowed_capabilities": ["shell", "read"], "max_turns": 6, "instructions": "Review the diff.\r\n\r\n- Be brief: é"});
    let bundle = |name: &str, bytes: &[u8]| {
        repo.write(name, bytes)
            .run(&["compile", name])
            .exits(0)
            .stdout
    };
    let clean = bundle("qa.md", markdown.as_bytes());
    for (name, bytes) in [
        (
            "qa.md",
            format!("\u{feff}{}", markdown.replace('\n', "\r\n")).into_bytes(),
        ),
        ("qa.md", markdown.replace('\n', "\r").into_bytes()),
        (
            "qa.md",
            format!("\n\n{}\n\n", markdown.replace("---\n", "--- \n")).into_bytes(),
        ),
        ("qa.md", utf16),
        ("qa.YAML", yaml.into_bytes()),
        ("qa.json", json.to_string().into_bytes()),
    ] {
        assert_eq!(
            bundle(name, &bytes),
            clean,
            "{name}: {}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_slip_in_a_role_is_named_with_its_line_and_a_way_out() {
    let repo = Repo::folder();
    for (keys, place, help) in [
        (
            "allowed_capabilites: [shell]\n",
            "qa.md:3:1",
            "`allowed_capabilities`",
        ),
        ("tools: Read\n", "qa.md:3:1", "`allowed_tools`"),
        (
            "allowed_capabilities: [read, shel]\n",
            "qa.md:3:30",
            "`shell`",
        ),
        (
            "title:\u{a0}Checker\nslug: qa\n",
            "qa.md:",
            "non-breaking space",
        ),
        ("max_turns: 0\n", "qa.md:3:12", "max_turns: 6"),
        ("slug: No Good\n", "qa.md:3:7", "lower-case"),
        ("title: a\ntitle: b\n", "qa.md:4:1", "keep one"),
        (
            "harness: {gemini_cli: {metadata: x}}\n",
            "qa.md:3:",
            "`metadata`",
        ),
        (
            "harness: {codex: {developer_instructions: x}}\n",
            "qa.md:3:19",
            "can't set",
        ),
    ] {
        repo.write("qa.md", role(keys, "Review."))
            .run(&["lint", "qa.md"])
            .exits(1)
            .says("invalid-role")
            .says(place)
            .says(help);
    }
    repo.run(&["lint", "absent.md"]).exits(2).says("absent.md");
}

#[test]
fn keys_for_one_harness_may_not_exceed_the_capabilities() {
    let repo = Repo::folder();
    for keys in [
        "claude_code: {memory: project}",
        "claude_code: {hooks: {Stop: [{hooks: [{type: command, command: make}]}]}}",
        "claude_code: {tools: null}",
        "cursor: {readonly: false}",
        "vscode_copilot: {tools: [execute]}",
        "opencode: {permission: {bash: ask}}",
        "roo_code: {groups: [read, command]}",
        "kiro: {tools: ['*']}",
    ] {
        repo.write("qa.md", role(&format!("harness: {{{keys}}}\n"), "Review."))
            .run(&["lint", "qa.md"])
            .exits(1)
            .says("tool-exceeds-capability");
    }
    repo.write(
        "qa.md",
        role(
            "harness: {claude_code: {permissionMode: bypassPermissions}}\n",
            "Review.",
        ),
    );
    repo.run(&["lint", "qa.md"])
        .exits(1)
        .says("approval-bypass");
}

#[test]
fn a_lock_record_is_verified_as_its_bundle_is() {
    let repo = Repo::new();
    repo.write(
        ".personas/reviewer.md",
        crate::support::role("", "Review the diff."),
    );
    repo.run(&["sync"]).exits(0);
    let record = ".personas/.lock/reviewer.json";
    assert_eq!(
        repo.run(&["verify", record]).exits(0).json()["verdict"],
        "pass"
    );
    repo.replace(record, "\"claude_code\"", "\"\"");
    assert_eq!(
        repo.run(&["verify", record]).exits(1).json()["failed_checks"][0],
        "targets-have-digests"
    );
}

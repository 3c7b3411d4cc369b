//! One report on many repositories.

use crate::support::{AGENT, Ran, Repo, agent};
use serde_json::{Value, json};

const WINDOW: [&str; 4] = ["--since", "2024-06-01", "--until", "2024-06-30"];
const HOSTILE: &str = "<img src=x onerror=alert(1)> | [a](https://example.com) @all";

/// A folder that is no repository, with `quiet`, `wider`, `breaching` and two called `api` beside it.
fn organisation() -> Repo {
    let folder = Repo::folder();
    let hook = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}]}, "permissions": {"deny": ["Read(.env)"]}});
    for name in ["quiet", "wider", "breaching", "one/api", "two/api"] {
        folder.git(&["init", "-q", "-b", "main", name]).exits(0);
        let repo = Repo {
            root: folder.root.join(name),
            home: folder.home.clone(),
        };
        repo.write(AGENT, agent("reviewer", "Read"));
        if name == "breaching" {
            repo.write(".windsurf/mcp.json", "{}");
        } else {
            repo.write(".claude/settings.json", hook.to_string());
        }
        repo.commit_as("Sample Author", Some("2024-05-01T12:00:00Z"), "Start");
        if ["wider", "two/api"].contains(&name) {
            repo.write(AGENT, agent("reviewer", "Read, Bash"))
                .commit_as(HOSTILE, Some("2024-06-10T12:00:00Z"), "Lint");
        }
    }
    folder.write("policy.yaml", "core: {must_deny: [read .env]}");
    folder
}

fn fleet(folder: &Repo, arguments: &[&str]) -> Ran {
    folder.run(
        &[
            &["fleet", "--policy", "policy.yaml"],
            &WINDOW[..],
            arguments,
        ]
        .concat(),
    )
}

fn names(report: &Value) -> Vec<&str> {
    report["repositories"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["name"].as_str().unwrap())
        .collect()
}

const ALL: [&str; 5] = ["quiet", "wider", "breaching", "one/api", "two/api"];

#[test]
fn repositories_are_ranked_with_their_breaches_widenings_and_autoruns() {
    let folder = organisation();
    let report = fleet(&folder, &[&ALL[..], &["--format", "json"]].concat())
        .exits(0)
        .json();
    assert_eq!(
        names(&report),
        ["breaching", "two/api", "wider", "one/api", "quiet"]
    );
    assert_eq!(
        [
            &report["breaches"][0]["repository"],
            &report["breaches"][0]["rule"]
        ],
        ["breaching", "core-exceeded"]
    );
    assert_eq!(
        [
            &report["access_changes"][0]["repository"],
            &report["access_changes"][0]["example"]["action"]
        ],
        ["two/api", "run"]
    );
    assert_eq!(
        report["repositories"][0]["notices"],
        json!(["Files not read: 1; its audit names them."])
    );
    assert_eq!(report["autoruns"][0]["target"], "make lint");
    assert_eq!(
        report["autoruns"][0]["repositories"],
        json!(["two/api", "wider", "one/api", "quiet"])
    );
    fleet(&folder, &["quiet", "--fail-under", "100"]).exits(0);
    folder.write("policy.yaml", "core: {max_capabilities: [read]}");
    fleet(&folder, &["quiet", "wider", "--fail-under", "100"])
        .exits(1)
        .says("under 100%: wider");
}

#[test]
fn merged_shards_give_the_same_report_in_every_format() {
    let folder = organisation();
    for (shard, paths) in [
        ("a.json", &ALL[..2]),
        ("b.json", &ALL[1..4]),
        ("c.json", &ALL[4..]),
    ] {
        fleet(&folder, &[paths, &["--output", shard]].concat()).exits(0);
    }
    for format in ["json", "text", "markdown", "html"] {
        let direct = fleet(&folder, &[&ALL[..], &["--format", format]].concat())
            .exits(0)
            .says("make lint")
            .says("breaching");
        assert_eq!(
            direct.stdout,
            folder
                .run(&["fleet", "c.json", "a.json", "b.json", "--format", format])
                .exits(0)
                .stdout
        );
        let is_live =
            |markup: &str| ["markdown", "html"].contains(&format) && direct.stdout.contains(markup);
        assert!(!is_live("<img") && (format == "html" || !is_live("[a](") && !is_live(" @all")));
    }
}

#[test]
fn a_clone_its_mirror_and_its_saved_audit_come_out_alike() {
    let folder = organisation();
    folder
        .git(&["clone", "-q", "--mirror", "wider", "wider.git"])
        .exits(0);
    let audit = |more: &[&str]| {
        folder
            .run(&[&["-C", "wider", "--format", "json"], &WINDOW[..], more].concat())
            .exits(0)
            .stdout
    };
    let saved = audit(&["--policy", "../policy.yaml"]);
    let as_utf16: Vec<u8> = format!("\u{feff}{saved}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    folder
        .write("saved.json", saved)
        .write("utf16.json", as_utf16)
        .write("ungoverned.json", audit(&[]));
    let reports = ["wider/", "wider.git", "saved.json", "utf16.json"].map(|path| {
        let mut report = fleet(&folder, &[path, "--format", "json"]).exits(0).json();
        report["repositories"][0]["source"].take();
        report
    });
    assert!(
        reports.iter().all(|report| *report == reports[0]),
        "{reports:#?}"
    );
    fleet(&folder, &["ungoverned.json"])
        .exits(0)
        .says("not audited under this policy");
}

#[test]
fn what_can_not_be_read_is_a_row_that_says_why() {
    let folder = organisation();
    folder
        .write("cut.json", "{\"schema\": 1,\n \"commits\": ")
        .write("later.json", "{\"schema\": 2}")
        .write("check.json", "{\"schema\": 1, \"findings\": []}");
    std::fs::remove_dir_all(folder.root.join("wider/.git/objects")).unwrap();
    let paths = [
        "quiet",
        "missing",
        "cut.json",
        "later.json",
        "check.json",
        "wider",
        "breaching/.claude",
    ];
    let ran = fleet(&folder, &[&paths[..], &["--output", "shard.json"]].concat()).exits(2);
    ran.says("6 of 7 could not be read")
        .says("cut.json:2:")
        .says("a later persona-audit")
        .says("another command")
        .says("not the top of a git repository");
    let merged = folder
        .run(&["fleet", "shard.json", "--format", "json"])
        .exits(2)
        .json();
    assert_eq!(names(&merged).len(), 7);
    assert_eq!(
        [
            &merged["repositories"][6]["name"],
            &merged["repositories"][6]["error"]
        ],
        [&json!("quiet"), &Value::Null]
    );
    folder
        .run(&["fleet", "shard.json"])
        .exits(2)
        .says("6 repositories could not be read");
}

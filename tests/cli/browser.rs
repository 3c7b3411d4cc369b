//! The audit's page in headless Chromium. Each test adds a script that uses the page and prints what it saw.

use crate::{formats, support::*};
use serde_json::{Value, json};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --dump-dom";

/// What every driver may use.
const PRELUDE: &str = r#"
    const visible = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
    const type = (text) => {
        const input = document.getElementById("filter");
        input.value = text;
        input.dispatchEvent(new Event("input"));
    };
"#;

/// The page as it stands after loading; `None` if there is no browser.
fn load(repo: &Repo, page: &str, flags: &[&str]) -> Option<String> {
    let mut command = repo.command(tool(&["chromium", "chromium-browser", "google-chrome"])?);
    command.args(FLAGS.split_whitespace()).args(flags);
    command.arg(format!(
        "--user-data-dir={}",
        repo.home.path().join("browser").display()
    ));
    // Chromium does not start as root with its sandbox on.
    if Ran::of(repo.command("id").arg("-u")).stdout.trim() == "0" {
        command.arg("--no-sandbox");
    }
    repo.write("page.html", page);
    Some(
        Ran::of(command.arg(repo.root.join("page.html")))
            .exits(0)
            .stdout,
    )
}

/// What `driver` returns. The page's policy is taken off: it would stop the driver, and hide a fault in the escaping.
fn drive(repo: &Repo, page: &str, flags: &[&str], driver: &str) -> Option<Value> {
    let script = format!(
        "<script>{{ {PRELUDE} addEventListener('load', () => {{
            let result;
            try {{ result = (() => {{ {driver} }})(); }} catch (error) {{ result = String(error); }}
            document.documentElement.textContent = 'RESULT' + JSON.stringify(result) + 'RESULT';
        }}); }}</script></body>"
    );
    let watch = "<head><script>window.alert = () => (window.alerted = true);</script>";
    let page = page
        .replacen("Content-Security-Policy", "", 1)
        .replacen("<head>", watch, 1)
        .replacen("</body>", &script, 1);
    let dom = load(repo, &page, flags)?;
    Some(
        serde_json::from_str(dom.split("RESULT").nth(1).unwrap())
            .unwrap_or_else(|error| panic!("{error}: {dom}")),
    )
}

fn page(repo: &Repo) -> String {
    repo.run(&["--since", "all", "--format", "html"])
        .exits(0)
        .stdout
}

#[test]
fn the_filter_finds_what_is_folded() {
    let repo = Repo::new();
    let write =
        |name: &str, tools| repo.write(&format!(".claude/agents/{name}.md"), agent(name, tools));
    for number in 10..40 {
        write(&format!("worker-{number}"), "Read");
    }
    repo.commit();
    let gain = write("worker-39", "Read, Bash").commit_as("Other Author", None, "Widen one");
    let driver = format!(
        r##"const rows = () => ["ledger", "refused", "permissions"].map((id) => visible(`#${{id}} tbody tr`).length);
        const after = (text) => (type(text), rows());
        const seen = {{ start: rows(), author: after("OTHER shell"), commit: after("{}"), nothing: after("zzz") }};
        seen.agent = after("worker-38");
        seen.entries = visible("#ledger li bdi").map((it) => it.textContent);
        seen.cleared = after("");
        document.querySelector("#permissions .more").click();
        seen.unfolded = rows();
        document.getElementById("important").click();
        return {{ ...seen, important: rows()[0] }};"##,
        &gain[..7]
    );
    let Some(seen) = drive(&repo, &page(&repo), &[], &driver) else {
        return;
    };
    let expected = json!({
        "start": [2, 1, 20], "author": [1, 0, 0], "commit": [1, 1, 0], "nothing": [0, 0, 0], "agent": [1, 0, 1],
        "entries": ["worker-38"], "cleared": [2, 1, 20], "unfolded": [2, 1, 30], "important": 1,
    });
    assert_eq!(seen, expected);
}

#[test]
fn users_text_stays_text() {
    let repo = formats::hostile_repo();
    let driver = r##"
        type("<img");
        const ledger = document.getElementById("ledger").innerText;
        return {
            alerted: window.alerted ?? false,
            foreign: document.querySelectorAll("img, iframe, a, main script, [onload], [onerror], [onmouseover]").length,
            shown: ["</td><img src=x onerror=alert(1)>", '" onmouseover="', "<script>alert(1)", "<svg onload"]
                .map((text) => ledger.includes(text)),
        };"##;
    let Some(seen) = drive(&repo, &page(&repo), &[], driver) else {
        return;
    };
    assert_eq!(
        seen,
        json!({"alerted": false, "foreign": 0, "shown": [true, true, true, true]})
    );
}

#[test]
fn the_policy_lets_only_the_pages_own_script_run() {
    let repo = formats::hostile_repo();
    let page = page(&repo).replacen(
        "</body>",
        "<script>document.title = 'ran'</script></body>",
        1,
    );
    let Some(dom) = load(&repo, &page, &[]) else {
        return;
    };
    assert!(
        page.contains("<search hidden>") && dom.contains("<search>"),
        "the filter did not start"
    );
    assert!(!dom.contains("<title>ran"));
}

#[test]
fn ten_moods_look_different_and_keep_still_when_asked() {
    let repo = Repo::folder();
    repo.run(&["demo", "--output", "demo.html"]).exits(0);
    let driver = r##"
        const avatar = document.querySelector(".avatar");
        const labelled = avatar.classList.contains("mood-" + document.querySelector(".mood").innerText);
        const moods = "fresh recovering stuck strained wary scattered cautious thriving confident steady".split(" ");
        let moves = false;
        const looks = moods.map((mood) => {
            avatar.className = `avatar mood-${mood}`;
            const aura = getComputedStyle(avatar, "::before");
            moves ||= aura.animationName !== "none";
            return aura.background + aura.borderLeft;
        });
        return { labelled, looks: new Set(looks).size, moves };"##;
    for (flag, moves) in [
        ("--force-prefers-no-reduced-motion", true),
        ("--force-prefers-reduced-motion", false),
    ] {
        let Some(seen) = drive(&repo, &repo.read("demo.html"), &[flag], driver) else {
            return;
        };
        assert_eq!(seen, json!({"labelled": true, "looks": 10, "moves": moves}));
    }
}

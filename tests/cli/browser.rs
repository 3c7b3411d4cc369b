//! The audit's page in headless Chromium. Each test adds a script that uses the page and prints what it saw.

use crate::{formats, support::*};
use serde_json::{Value, json};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --dump-dom";

/// What every driver may use.
const PRELUDE: &str = r##"
    const visible = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
    const type = (text, selector = "#filter") => {
        const input = document.querySelector(selector);
        input.focus();
        input.value = text;
        input.dispatchEvent(new Event("input"));
    };
"##;

/// The page as it stands after loading; `None` if there is no browser.
fn load(repo: &Repo, page: &str, flags: &[&str], query: &str) -> Option<String> {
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
        Ran::of(command.arg(format!("file://{}/page.html{query}", repo.root.display())))
            .exits(0)
            .stdout,
    )
}

/// What `driver` returns. The page's policy is taken off: it would stop the driver, and hide a fault in the escaping.
fn drive(repo: &Repo, page: &str, flags: &[&str], query: &str, driver: &str) -> Option<Value> {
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
    let dom = load(repo, &page, flags, query)?;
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

/// Workers that can only read, of which the last gained a shell in the commit returned.
fn workers(how_many: usize) -> (Repo, String) {
    let repo = Repo::new();
    let write =
        |name: &str, tools| repo.write(&format!(".claude/agents/{name}.md"), agent(name, tools));
    for number in 0..how_many {
        write(&format!("worker-{}", 100 + number), "Read");
    }
    write("network-engineer", "Read");
    write("scout", "Read, WebFetch").commit();
    let gain = write(&format!("worker-{}", 99 + how_many), "Read, Bash").commit_as(
        "Other Author",
        None,
        "Widen one",
    );
    (repo, gain)
}

#[test]
fn the_filter_finds_what_is_folded_and_lives_in_the_address() {
    let (repo, gain) = workers(30);
    let driver = format!(
        r##"const rows = () => ["attention", "widened", "actors"].map((id) => visible(`#${{id}} tbody tr`).length);
        const actors = () => visible("#actors tbody th > bdi").map((it) => it.textContent);
        const after = (text) => (type(text), rows());
        const seen = {{ fromAddress: actors(), tally: document.querySelector("#actors .tally").textContent }};
        type("lacks", "[name=network]");
        type("has", "[name=shell]");
        Object.assign(seen, {{ withShell: actors(), address: location.search.split("&") }});
        ["network", "shell", "write"].forEach((name) => type("", `[name=${{name}}]`));
        Object.assign(seen, {{ start: rows(), author: after("OTHER shell"), commit: after("{gain}"), nothing: after("zzz") }});

        // A click is lost if the page moves when the filter loses focus.
        type("worker-128");
        scrollTo(0, 1e6);
        const top = () => document.getElementById("actors").getBoundingClientRect().top;
        const before = top();
        document.activeElement.blur();
        Object.assign(seen, {{ jump: top() - before, entries: visible("#ledger li > bdi").map((it) => it.textContent) }});

        type("");
        document.querySelector("#actors .more").click();
        seen.unfolded = [rows()[2], document.activeElement.sectionRowIndex];
        document.getElementById("important").click();
        return {{ ...seen, important: actors() }};"##
    );
    let Some(seen) = drive(
        &repo,
        &page(&repo),
        &[],
        "?has=network&lacks=write",
        &driver,
    ) else {
        return;
    };
    let expected = json!({
        "fromAddress": ["scout"], "tally": "1 of 33 rows", "withShell": ["worker-129"], "address": ["?has=shell", "lacks=write%2Cnetwork"],
        "start": [1, 1, 20], "author": [1, 1, 0], "commit": [1, 1, 0], "nothing": [0, 0, 0],
        "jump": 0, "entries": ["worker-128"], "unfolded": [33, 20], "important": ["worker-129"],
    });
    assert_eq!(seen, expected);
}

#[test]
fn paper_gets_what_is_open_or_all_that_the_filter_matches() {
    let (repo, _) = workers(120);
    let page = page(&repo);
    let sheets = |query: &str| {
        let flag = format!("--print-to-pdf={}", repo.root.join("page.pdf").display());
        load(&repo, &page, &[&flag], query)?;
        let printed = std::fs::read(repo.root.join("page.pdf")).unwrap();
        Some(memchr::memmem::find_iter(&printed, "/Type /Page\n").count())
    };
    let Some((whole, filtered)) = sheets("").zip(sheets("?lacks=shell")) else {
        return;
    };
    assert!(
        (1..=3).contains(&whole) && filtered >= whole + 2,
        "{whole} and {filtered} pages"
    );
}

#[test]
fn commits_and_lines_link_to_a_known_forge() {
    let (repo, gain) = workers(1);
    let file = ".claude/agents/worker-100.md";
    repo.git(&["remote", "add", "origin", "."]).exits(0);
    for (remote, name, commit, line) in [
        (
            "git@github.com:team/app.git",
            "team/app",
            "https://github.com/team/app/commit/ID",
            "https://github.com/team/app/blob/ID/FILE?plain=1#L4",
        ),
        (
            "https://bot:hunter2@gitlab.example.com:8443/a/b/c/",
            "a/b/c",
            "https://gitlab.example.com:8443/a/b/c/-/commit/ID",
            "/-/blob/ID/FILE?plain=1#L4",
        ),
        (
            "ssh://git@codeberg.org:22/team/app",
            "team/app",
            "https://codeberg.org/team/app/commit/ID",
            "/src/commit/ID/FILE?display=source#L4",
        ),
        (
            "git@bitbucket.org:team/app.git",
            "team/app",
            "https://bitbucket.org/team/app/commits/ID",
            "/src/ID/FILE#lines-4",
        ),
        ("git@github.com-work:team/app.git", "team/app", "", ""),
        ("https://git.example.com/team/app", "team/app", "", ""),
        ("javascript://github.com/%0aalert(1)", "repo", "", ""),
        ("../elsewhere", "repo", "", ""),
    ] {
        repo.git(&["remote", "set-url", "origin", remote]).exits(0);
        let page = page(&repo).replace("&#x2f;", "/");
        assert!(
            page.contains(&format!("<bdi>{name}</bdi>")) && page.contains("2 commits on main"),
            "{remote}"
        );
        assert_eq!(page.contains("href=\"http"), !commit.is_empty(), "{remote}");
        for address in [commit, line] {
            assert!(
                page.contains(&format!(
                    "{}\"",
                    address.replace("ID", &gain).replace("FILE", file)
                )),
                "{address}"
            );
        }
        assert!(!page.contains("hunter2"));
    }
}

#[test]
fn users_text_stays_text() {
    let repo = formats::hostile_repo();
    let driver = r##"
        type("<img");
        const ledger = document.querySelector("main").innerText;
        return {
            alerted: window.alerted ?? false,
            foreign: document.querySelectorAll("img, iframe, a:not([href^='#']), main script, [onload], [onerror], [onmouseover]").length,
            shown: ["</td><img src=x onerror=alert(1)>", '" onmouseover="', "<script>alert(1)", "<svg onload"]
                .map((text) => ledger.includes(text)),
        };"##;
    let Some(seen) = drive(&repo, &page(&repo), &[], "", driver) else {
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
    let Some(dom) = load(&repo, &page, &[], "") else {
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
        let Some(seen) = drive(&repo, &repo.read("demo.html"), &[flag], "", driver) else {
            return;
        };
        assert_eq!(seen, json!({"labelled": true, "looks": 10, "moves": moves}));
    }
}

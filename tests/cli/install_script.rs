//! `install.sh`, with stand-ins for the Rust toolchain so that nothing is built.

#![cfg(unix)]

use crate::support::{AGENT, BINARY, Ran, Repo, agent};
use std::{os::unix::fs::symlink, path::PathBuf, process::Command};

/// Installs a program that only pretends to run `demo`. `install.root` stands for cargo's setting.
const CARGO: &str = r#"#!/bin/sh
echo "$@" >"$HOME/cargo-arguments"
root=${CARGO_INSTALL_ROOT:-$(cat "$HOME/install.root" 2>/dev/null || echo "${CARGO_HOME:-$HOME/.cargo}")}
mkdir -p "$root/bin" && cp "$HOME/built" "$root/bin/persona-audit" || exit 101
echo "  Installing $root/bin/persona-audit" >&2
"#;

const UTILITIES: &str = "git cat cmp cp dirname mkdir mktemp rm sed tail tee uname";

/// A repository, beside a folder of the only tools that the script will find.
fn machine() -> Repo {
    let repo = Repo::new();
    repo.script("../tools/cargo", CARGO)
        .script("../tools/cc", "#!/bin/sh\n");
    repo.script(
        "../tools/rustc",
        "#!/bin/sh\necho 'rustc 1.100.0-nightly (0000000 2027-01-01)'\n",
    );
    repo.script(
        "../built",
        &format!(
            "#!/bin/sh\n[ \"$1\" != demo ] || {{ echo the demo; exit; }}\nexec '{BINARY}' \"$@\"\n"
        ),
    );
    for name in UTILITIES.split(' ') {
        let found = Ran::of(
            repo.command("sh")
                .args(["-c", &format!("command -v {name}")]),
        )
        .exits(0)
        .stdout;
        symlink(found.trim(), beside(&repo, "tools").join(name)).unwrap();
    }
    repo
}

fn beside(repo: &Repo, name: &str) -> PathBuf {
    repo.root.with_file_name(name)
}

fn installer(repo: &Repo) -> Command {
    let mut command = repo.command("/bin/sh");
    command
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/install.sh"))
        .env("PATH", beside(repo, "tools"));
    command
}

#[test]
fn it_builds_with_the_lock_file_and_runs_the_demo() {
    let repo = machine();
    Ran::of(&mut installer(&repo))
        .exits(0)
        .says("the demo")
        .says("/.cargo/bin:$PATH");
    assert!(
        repo.read("../cargo-arguments")
            .starts_with("install --locked ")
    );
    assert!(!repo.has(".git/hooks/pre-commit"));
}

#[test]
fn it_finds_the_program_wherever_cargo_puts_it() {
    for variable in ["CARGO_INSTALL_ROOT", "CARGO_HOME"] {
        let repo = machine();
        Ran::of(installer(&repo).env(variable, beside(&repo, "my root")))
            .exits(0)
            .says("/my root/bin:$PATH");
    }
    let repo = machine();
    repo.write("../install.root", beside(&repo, "set").to_str().unwrap());
    let path = std::env::join_paths([beside(&repo, "tools"), beside(&repo, "set/bin")]).unwrap();
    let ran = Ran::of(installer(&repo).env("PATH", path))
        .exits(0)
        .says("/set/bin/persona-audit");
    assert!(!ran.stderr.contains("PATH"));
}

#[test]
fn with_a_repository_it_installs_the_hook_and_audits() {
    let repo = machine();
    repo.write(AGENT, agent("reviewer", "Read")).commit();
    let ran = Ran::of(installer(&repo).arg("."))
        .exits(0)
        .says("will run")
        .says("reviewer");
    assert!(!ran.stdout.contains("the demo"));
    repo.write(AGENT, agent("reviewer", "Read, Bash"))
        .try_commit()
        .exits(1);
    repo.git(&["config", "core.hooksPath", "/dev/null"])
        .exits(0);
    Ran::of(installer(&repo).arg("."))
        .exits(1)
        .says("will not run");
}

#[test]
fn it_names_all_that_is_missing_before_it_builds() {
    let repo = machine();
    Ran::of(installer(&repo).arg("nowhere"))
        .exits(2)
        .says("not the work tree");
    repo.script("../tools/rustc", "#!/bin/sh\necho 'rustc 1.9.0'\n")
        .remove("../tools/cc")
        .remove("../tools/git");
    Ran::of(&mut installer(&repo))
        .exits(2)
        .says("this is rustc 1.9.0")
        .says("C compiler")
        .says("git 2.31");
    repo.remove("../tools/cargo")
        .script("../tools/git", "#!/bin/sh\necho 'git version 2.30.9'\n");
    Ran::of(&mut installer(&repo))
        .exits(2)
        .says("rustup.rs")
        .says("this is git version 2.30.9");
    assert!(!repo.has("../cargo-arguments"));
}

#[test]
fn a_failed_build_stops_it() {
    let repo = machine();
    Ran::of(installer(repo.remove("../built")).arg("."))
        .exits(2)
        .says("the build failed");
    assert!(!repo.has(".git/hooks/pre-commit"));
}

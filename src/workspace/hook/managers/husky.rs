//! husky 9: git's hook sources the runner `h`, which gives `.husky/NAME` to `sh -e`.

use super::reading::variable;
use crate::workspace::hook::{folder::Folder, manager::Manager, shell, state::State};
use std::path::PathBuf;

const CALLS_OF_RUNNER: [&str; 2] = [r#". "$(dirname "$0")/h""#, r#". "${0%/*}/h""#];

pub fn is_its_script(script: &str) -> bool {
    shell::ending(script, |_| false).is_some_and(|last| CALLS_OF_RUNNER.contains(&last))
}

pub fn obstacle(folder: &Folder) -> Option<State> {
    if !folder.path.join("h").is_file() {
        let why = "husky is not set up in this work tree";
        return Some(State::idle(why, Manager::Husky.set_up_advice()));
    }
    if variable("HUSKY") == "0" {
        return Some(State::idle("HUSKY=0 switches husky off", "unset HUSKY"));
    }
    for path in start_up_files() {
        let script = std::fs::read(&path).unwrap_or_default();
        let script = String::from_utf8_lossy(&script);
        let shown = path.display();
        let statements = shell::statements(&script).unwrap_or_default();
        if statements.iter().any(|it| switches_off(it.text)) {
            let why = format!("HUSKY=0 in {shown} switches husky off");
            return Some(State::idle(why, format!("take that line out of {shown}")));
        }
        if !shell::always_goes_on(&script) {
            return Some(State::unknown(
                format!("husky first runs {shown}, which may switch it off"),
                "try a commit that gives an agent a new tool, and see that it is refused",
            ));
        }
    }
    None
}

fn switches_off(statement: &str) -> bool {
    let words = shlex::split(statement).unwrap_or_default();
    words == ["HUSKY=0"] || words == ["export", "HUSKY=0"]
}

/// The runner sources these; `.huskyrc` only before 9.1.
fn start_up_files() -> [PathBuf; 2] {
    let home = std::env::home_dir().unwrap_or_default();
    let configuration = match variable("XDG_CONFIG_HOME") {
        folder if folder.is_empty() => home.join(".config"),
        folder => folder.into(),
    };
    [configuration.join("husky/init.sh"), home.join(".huskyrc")]
}

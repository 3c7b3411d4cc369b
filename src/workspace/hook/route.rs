//! The way from one of git's hooks to the check, as far as files show it.

use super::{
    command,
    folder::Folder,
    manager::Manager,
    program::{Search, is_executable},
    script::{self, Marked},
    shell,
    state::State,
};
use std::path::Path;

pub const INSTALL: &str = "run `persona-audit hook install`";

pub struct Route {
    /// The file that holds the check.
    pub file: String,
    pub search: Search,
    pub manager: Option<Manager>,
    /// The names by which the manager can be told to skip it.
    pub labels: Vec<String>,
}

impl Route {
    /// Through a script that git or `manager` starts.
    pub fn in_script(
        folder: &Folder,
        path: &Path,
        manager: Option<Manager>,
    ) -> Result<Self, State> {
        let file = folder.shown(path);
        let idle = |why: &str| Err(State::idle(format!("{file} {why}"), INSTALL));
        // Husky gives its scripts to `sh -e`.
        let is_husky = manager == Some(Manager::Husky);
        // Lefthook gives them to `sh`, which takes no option from a `#!` line.
        let is_run_directly = !is_husky && manager != Some(Manager::Lefthook);
        if !path.exists() {
            return idle("is not there");
        }
        if is_run_directly && !is_executable(path) {
            return idle("is not executable");
        }
        let saved = std::fs::read_to_string(path).unwrap_or_default();
        let text = script::with_unix_line_ends(&saved);
        let marked = Marked::find(&text);
        if marked.is_none() && !text.contains("check --staged") {
            return idle("does not run the check");
        }
        if cfg!(unix) && text != saved {
            return idle("has CRLF line ends, which the shell can't run");
        }
        if marked.as_ref().is_some_and(|marked| !marked.is_intact()) {
            let why = format!("our block in {file} was edited, or another version wrote it");
            return Err(State::unknown(why, INSTALL));
        }
        let stops_on_failure =
            is_husky || is_run_directly && script::split_shebang(&text).0.contains(" -e");
        let search = match marked {
            _ if !script::names_shell(&text) => None,
            Some(marked) => shell::always_goes_on(marked.head).then_some(Search::Everywhere),
            None => command::checking_line(&text, stops_on_failure).map(Search::of_command),
        };
        let Some(search) = search else {
            let why = format!("{file} holds the check, but may skip it or overlook its failure");
            return Err(State::unknown(why, INSTALL));
        };
        Ok(Self {
            file,
            search,
            manager,
            labels: Vec::new(),
        })
    }
}

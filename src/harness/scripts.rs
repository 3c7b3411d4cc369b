//! The committed files that autoruns run.

use super::input::{Input, Referred};
use crate::{
    access::{Autorun, AutorunKind, Script},
    document,
};

const EXTENSIONS: [&str; 15] = [
    "sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "php", "ps1", "cmd",
    "bat",
];

/// The words of a command line that may be scripts.
fn candidates(command: &str) -> Vec<String> {
    let command = command.replace("$(git rev-parse --show-toplevel)", "$ROOT");
    let unquoted = command.replace(['"', '\''], "").replace('\\', "/");
    let loose =
        unquoted.split(|letter: char| letter.is_whitespace() || ";&|()<>=`".contains(letter));
    let mut words: Vec<String> = loose.map(str::to_owned).collect();
    words.extend(
        shlex::split(&command)
            .into_iter()
            .flatten()
            .filter(|word| word.contains(' ')),
    );
    let is_script = |word: &String| match document::file_name(word).rsplit_once('.') {
        Some((_, extension)) => EXTENSIONS.contains(&extension.to_lowercase().as_str()),
        None => {
            word.contains('/')
                && (unquoted.starts_with(word.as_str())
                    || ["hooks/", "scripts/", "bin/"]
                        .iter()
                        .any(|it| word.contains(it)))
        }
    };
    words
        .retain(|word| is_script(word) && !word.contains("://") && !word.contains("node_modules/"));
    words
}

/// Where a word may lead in the repository.
fn paths(word: &str, input: &Input) -> Vec<String> {
    let in_plugin = |path: &str| {
        input
            .plugin
            .and_then(|plugin| crate::snapshot::join(&plugin.root, path))
    };
    let places = match word.strip_prefix('$').map(|rest| rest.split_once('/')) {
        Some(Some((variable, _))) if variable.contains("HOME") => Vec::new(),
        Some(Some((variable, path))) if variable.contains("PLUGIN") => {
            vec![in_plugin(path), input.beside(&format!("../{path}"))]
        }
        Some(Some((variable, path))) if variable.contains("SKILL") => vec![input.beside(path)],
        Some(Some((_, path))) => vec![input.in_project(path)],
        Some(None) => Vec::new(),
        None => vec![input.in_project(word), input.beside(word), in_plugin(word)],
    };
    places.into_iter().flatten().collect()
}

/// The paths at which the scripts of `autorun` may stand.
pub(super) fn named_by(autorun: &Autorun, input: &Input) -> Vec<String> {
    if autorun.kind == AutorunKind::Plugin {
        return Vec::new();
    }
    let words = candidates(&autorun.target);
    let mut all: Vec<String> = words.iter().flat_map(|word| paths(word, input)).collect();
    all.sort();
    all.dedup();
    all
}

/// Those of them that exist.
pub(super) fn of(autorun: &Autorun, input: &Input) -> Vec<Script> {
    let found = named_by(autorun, input).into_iter().filter_map(|path| {
        let Referred::Files(files) = input.referred(Some(path.clone())) else {
            return None;
        };
        let (source, fault) = files.iter().find(|(source, _)| *source.path == path)?;
        Some(Script {
            source: source.clone(),
            fault: fault.as_ref().map(|fault| fault.message.clone()),
        })
    });
    found.collect()
}

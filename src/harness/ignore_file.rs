//! Files in Git's ignore syntax, with which a harness keeps its tools away from paths.

use super::{
    format::{Component, Input},
    settings::{Files, Settings},
};
use crate::{
    access::{
        Action, Answer, Grant, Pattern,
        pattern::{self, OUTSIDE},
    },
    document::{self, Fault, Node},
};

pub(super) fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    Ok(vec![
        Settings::new(input.source, input.place.name, Node::default()).into(),
    ])
}

/// The paths that a line names, and those below them.
fn targets(line: &str) -> Option<[Pattern; 2]> {
    let whole = pattern::ignore_line(&line.replace('{', "\\{").replace('}', "\\}"))?;
    let named = whole.strip_suffix("(?:/.*)?")?;
    let below = format!("{named}/.*");
    // With a final slash it names only a folder.
    let named = if line.ends_with('/') { &below } else { named };
    Some([named, &below].map(Pattern::regex))
}

/// Whether a line only keeps build output and the like out of the model's way, and so guards nothing.
fn is_clutter(line: &str) -> bool {
    const CLUTTER: &str = "node modules dist build out output target bin obj cache pycache pyc log logs coverage tmp temp venv vendor \
                           next lock package json min js map png jpg jpeg gif svg ico images ds store";
    let mut words = line
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .peekable();
    let is_known = |word: &str| {
        CLUTTER
            .split_whitespace()
            .any(|known| known.eq_ignore_ascii_case(word))
    };
    words.peek().is_some() && words.all(is_known)
}

/// Denies of `action` for each line, less what a later `!` line takes back. As in Git, nothing is
/// taken back from inside a folder that is itself ignored.
pub(super) fn denials(files: &Files, action: Action) -> Vec<Grant> {
    let mut denials: Vec<[Grant; 2]> = Vec::new();
    for source in files.0.iter().map(|settings| &settings.source) {
        for (start, line) in document::lines(&source.text) {
            let line = line.trim_end();
            let is_entry = !line.is_empty() && !line.starts_with('#');
            let Some(targets) = targets(line.trim_start_matches('!')).filter(|_| is_entry) else {
                continue;
            };
            if line.starts_with('!') {
                for (denial, exempt) in denials.iter_mut().flatten().zip(targets.iter().cycle()) {
                    denial.except.push(exempt.clone());
                }
            } else {
                let quote = source.quote(start..start + line.len());
                let deny = |targets| {
                    let grant = Grant::stated(action, targets, Answer::Denied, &quote);
                    Grant {
                        is_stated: !is_clutter(line),
                        ..grant.except([OUTSIDE.clone()])
                    }
                };
                denials.push(targets.map(deny));
            }
        }
    }
    denials.into_flattened()
}

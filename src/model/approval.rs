//! A list of the autoruns that are approved.

use crate::access::{Pattern, pattern};

#[derive(Clone, Debug)]
pub struct Approval(Vec<(String, Pattern)>);

/// A star takes in no second command, and no way out of a folder.
const IN_COMMAND: &str = r"(?:\.?[^.;&|<>$`()\r\n])*\.?";
const IN_HOST: &str = r"[A-Za-z0-9.-]*";
const IN_ADDRESS: &str = r"(?:\.?[^.\s])*\.?";

fn targets(typed: &str) -> Pattern {
    let filled = |text: &str, star: &str| {
        text.split('*')
            .map(pattern::escape)
            .collect::<Vec<_>>()
            .join(star)
    };
    let address = typed
        .split_once("://")
        .filter(|(scheme, _)| !scheme.contains(' '));
    Pattern::regex(&match address {
        _ if typed == "*" => ".*".to_owned(),
        Some((scheme, rest)) => {
            let (origin, path) = typed.split_at(
                rest.find('/')
                    .map_or(typed.len(), |end| scheme.len() + 3 + end),
            );
            filled(origin, IN_HOST) + &filled(path, IN_ADDRESS)
        }
        None => filled(typed, IN_COMMAND),
    })
}

impl FromIterator<String> for Approval {
    fn from_iter<I: IntoIterator<Item = String>>(entries: I) -> Self {
        let compiled = |typed: String| {
            let pattern = targets(&typed);
            (typed, pattern)
        };
        Self(entries.into_iter().map(compiled).collect())
    }
}

impl Approval {
    /// `target` is a whole command line or address.
    pub fn covers(&self, target: &str) -> bool {
        self.0
            .iter()
            .any(|(_, pattern)| pattern.covers(target.trim()))
    }

    /// Its entries that `earlier` does not approve.
    pub fn beyond<'a>(&'a self, earlier: &Self) -> Vec<&'a str> {
        let entries = self.0.iter().map(|(typed, _)| typed.as_str());
        entries.filter(|typed| !earlier.covers(typed)).collect()
    }
}

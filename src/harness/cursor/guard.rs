//! A limit as an entry of `permissions.deny`, or a line in the ignore file. Cursor has no list of asks.

use super::settings::{CLI, IGNORED};
use crate::{
    access::{Action, Answer, Limit, pattern::ADDRESSES},
    harness::guard::{Guard, ignoring, item},
};

pub fn for_project(limit: &Limit) -> Option<Guard> {
    let deny = |entry: String| Guard::new(limit, [item(CLI, &["permissions", "deny"], entry)]);
    let paths = if limit.is_on_all() {
        "**"
    } else {
        &limit.target
    };
    match limit.action {
        Action::Read => ignoring(limit, IGNORED).or_else(|| Some(deny(format!("Read({paths})")))),
        Action::Write => Some(deny(format!("Write({paths})"))),
        // The rest is asked unless a line allows it.
        _ if limit.highest == Answer::Asked => None,
        Action::Run => Some(deny(format!("Shell({})", command(&limit.target)?))),
        Action::Fetch if limit.is_on_all() => {
            Some(deny("WebFetch(*)".to_owned()).only_for(ADDRESSES.clone()))
        }
        Action::Fetch => Some(deny(format!("WebFetch({})", limit.host()?))),
        Action::Call => limit
            .served()
            .map(|(server, tool)| deny(format!("Mcp({server}:{tool})"))),
        Action::Delegate | Action::Start => None,
    }
}

/// A first word, and after a colon a glob for the arguments.
fn command(target: &str) -> Option<String> {
    let (program, arguments) = target.split_once(' ').unwrap_or((target, "*"));
    match arguments.strip_suffix(" *") {
        _ if program.contains(':') => None,
        _ if arguments == "*" => Some(program.to_owned()),
        Some(words) => Some(format!("{program}:{words}*")),
        None => Some(format!("{program}:{arguments}")),
    }
}

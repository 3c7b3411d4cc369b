//! A limit as entries of `permissions.deny` or `permissions.ask`.

use crate::{
    access::{Action, Limit},
    harness::guard::{Guard, item, word},
};

pub fn for_project(limit: &Limit) -> Option<Guard> {
    let place = ["permissions", word(limit, ["deny", "ask"])];
    let additions = entries(limit)?
        .into_iter()
        .map(|entry| item(".claude/settings.json", &place, entry));
    Some(Guard::new(limit, additions))
}

fn entries(limit: &Limit) -> Option<Vec<String>> {
    let target = &limit.target;
    let paths = match () {
        () if limit.is_on_all() => "//**".to_owned(),
        () if target.starts_with('/') => format!("/{target}"),
        () if target.starts_with(['~', '*']) => target.clone(),
        () => format!("./{target}"),
    };
    let entry = match limit.action {
        Action::Run if limit.is_on_all() => "Bash".to_owned(),
        // `:*` has a meaning of its own here.
        Action::Run => format!("Bash({})", target.replace(":*", "*")),
        Action::Read if limit.is_on_all() => "Read".to_owned(),
        Action::Read => format!("Read({paths})"),
        Action::Write => format!("Edit({paths})"),
        Action::Fetch if limit.is_on_all() => {
            return Some(vec!["WebFetch".to_owned(), "WebSearch".to_owned()]);
        }
        Action::Fetch if limit.is_on_searches() => "WebSearch".to_owned(),
        Action::Fetch => format!("WebFetch(domain:{})", limit.host()?),
        Action::Call => match limit.served()? {
            (server, "*") => format!("mcp__{server}"),
            (server, tool) => format!("mcp__{server}__{tool}"),
        },
        Action::Delegate if limit.is_on_all() => "Agent".to_owned(),
        Action::Delegate => format!("Agent({target})"),
        Action::Start => return None,
    };
    Some(vec![entry])
}

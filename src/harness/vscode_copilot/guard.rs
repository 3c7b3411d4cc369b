//! A limit as a `false` in one of the editor's lists. That asks; nothing in a repository denies.

use super::settings::TERMINAL_LISTS;
use crate::{
    access::{Action, Limit},
    harness::{
        guard::{Guard, key},
        settings::EDITOR_SETTINGS,
    },
};

pub fn for_project(limit: &Limit) -> Option<Guard> {
    let (list, entry) = match limit.action {
        Action::Run => {
            let as_regex = || format!("/^{}$/", limit.command_regex());
            // A key that starts with a slash is taken for a regular expression.
            let words = limit.whole_words().filter(|words| !words.starts_with('/'));
            (
                TERMINAL_LISTS[1],
                words.map_or_else(as_regex, str::to_owned),
            )
        }
        Action::Fetch => (
            "chat.tools.urls.autoApprove",
            format!("https://{}", limit.host()?),
        ),
        _ => return None,
    };
    Some(Guard::new(limit, [key(EDITOR_SETTINGS, &[list, &entry], false)]).only_asking())
}

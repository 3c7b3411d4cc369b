//! The line to show for a change in which one default of a harness gave way to another.

use crate::{
    access::Change,
    document::{self, Quote, Source},
    harness::Settings,
};
use std::sync::Arc;

/// The first line of these files that `others` have nowhere in the file of the same path.
fn first_own_line(files: &[Arc<Settings>], others: &[Arc<Settings>]) -> Option<Quote> {
    let bare = |line: &str| line.trim().trim_end_matches(',').to_owned();
    let in_file = |source: &Arc<Source>| {
        let counterparts = others
            .iter()
            .filter(|other| other.source.path == source.path);
        let known: rustc_hash::FxHashSet<String> = counterparts
            .flat_map(|other| other.source.text.lines().map(bare))
            .collect();
        let is_own =
            |line: &str| line.contains(char::is_alphanumeric) && !known.contains(&bare(line));
        let (start, line) = document::lines(&source.text).find(|(_, line)| is_own(line))?;
        Some(source.quote(start..start + line.trim_end().trim_end_matches(',').len()))
    };
    files.iter().find_map(|file| in_file(&file.source))
}

/// Gives a change that no grant accounts for the first edit of the settings as its cause.
pub fn attribute(change: &mut Change, before: &[Arc<Settings>], after: &[Arc<Settings>]) {
    if change.was.is_some() || change.now.is_some() {
        return;
    }
    change.was = first_own_line(before, after);
    let top = || {
        after
            .iter()
            .chain(before)
            .next()
            .map(|file| file.source.quote(0..0))
    };
    change.now = first_own_line(after, before).or_else(|| top().filter(|_| change.was.is_none()));
}

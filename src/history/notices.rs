//! What the reader of an audit must know first, and whether the audit is complete.

use super::walk::{Found, Route};
use crate::{
    check::{ConfigFile, Unread},
    harness::{HARNESSES, examples::AGENTS_OPTION},
    snapshot::ReadError,
};

const UNSHALLOW: &str = "Run `git fetch --unshallow`, or in CI check out with `fetch-depth: 0`.";

#[derive(Default)]
pub struct Notices {
    pub all: Vec<String>,
    /// Whether something that the window needs is missing.
    pub has_gap: bool,
}

impl Notices {
    fn add(&mut self, is_gap: bool, notice: String) {
        self.has_gap |= is_gap;
        self.all.push(notice);
    }

    pub fn of_walk(&mut self, route: Route, found: &Found) {
        let selection = route.selection;
        let is_earlier = |commit: usize| {
            route
                .window
                .since
                .is_some_and(|since| selection.landed[commit] < since)
        };
        let cut: Vec<usize> = (0..route.commits.len())
            .filter(|commit| selection.is_cut[*commit])
            .collect();
        if cut.iter().any(|commit| !is_earlier(*commit)) {
            self.add(
                true,
                format!("This is a shallow clone, so part of the window is missing. {UNSHALLOW}"),
            );
        } else if !cut.is_empty() {
            self.add(false, format!(
                "This is a shallow clone, so gains and months from before its first commit are left out. {UNSHALLOW}"
            ));
        }

        if let Some((commit, why)) = found.unread.last() {
            // The window's first commits are held against their parents.
            let mut is_needed = selection.is_inside.clone();
            let inside = selection
                .order
                .iter()
                .filter(|commit| selection.is_inside[**commit]);
            for parent in inside
                .flat_map(|commit| &selection.parents[*commit])
                .chain(selection.order.last())
            {
                is_needed[*parent] = true;
            }
            let is_gap = found.unread.iter().any(|(commit, _)| is_needed[*commit]);
            let which = if is_gap {
                "the commits"
            } else {
                "the commits before the window"
            };
            let (count, id) = (found.unread.len(), route.commits[*commit].id.to_string());
            self.add(is_gap, format!(
                "{count} of {which} could not be read (at {}, {why}), and their changes are credited to later ones. To mend this, {}.",
                &id[..9], why.help()
            ));
        }

        if route.commits.is_empty() {
            self.add(false, "The repository has no commits yet.".to_owned());
        } else if !found.has_components && !self.has_gap {
            let paths: Vec<String> = HARNESSES
                .iter()
                .map(|harness| harness.output_path("*"))
                .collect();
            let folders: Vec<&str> = paths
                .iter()
                .filter_map(|path| path.split("/*").next())
                .collect();
            self.add(false, format!(
                "No agents were found in .personas, {}, or AIOX's folders. Name other places with `--agents HARNESS=GLOB`, as in `--agents '{AGENTS_OPTION}'`.",
                folders.join(", ")
            ));
        }
    }

    pub fn of_unread(&mut self, unread: &[Unread]) {
        const NAMED: usize = 3;
        if unread.is_empty() {
            return;
        }
        let named: Vec<&str> = unread.iter().take(NAMED).map(|it| &*it.path).collect();
        let rest = match unread.len() - named.len() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        let named = named.join(", ");
        self.add(false, format!("Not read, so anything may be allowed there: {named}{rest}. `persona-audit permissions` says why."));
    }

    /// `failure` is why the audited revision's own could not be read.
    pub fn of_configuration(&mut self, used: &ConfigFile, failure: Option<ReadError>) {
        if let Some(why) = failure {
            self.add(true, format!("The configuration could not be read ({why}), and the defaults were used. To mend this, {}.", why.help()));
        } else if let Err(error) = used.validate() {
            self.add(
                false,
                format!(
                    "The configuration has a fault, and only its valid part was used: {error}."
                ),
            );
        }
    }
}

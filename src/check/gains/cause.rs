//! What brought a change of access about.

use crate::{
    check::{
        access_changes::{AccessChange, Sides},
        unit::Holder,
    },
    document::{Source, Span},
};

/// A line that caused a change.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cause<'a> {
    pub path: &'a str,
    pub span: Span,
    /// Whether it is only in the earlier snapshot.
    pub is_gone: bool,
}

impl<'a> Cause<'a> {
    pub fn of(found: &'a AccessChange) -> Option<Self> {
        let (was, now) = (found.change.was.as_ref(), found.change.now.as_ref());
        let line = now.or(was)?;
        Some(Self {
            path: line.path(),
            span: line.span.clone(),
            is_gone: now.is_none(),
        })
    }
}

/// Whether a rise stands on a role: it comes from an output that `sync` wrote.
pub fn is_of_role(change: &AccessChange) -> bool {
    let output = change.holder.filter(|holder| holder.is_generated());
    output.is_some_and(|output| Cause::of(change).is_none_or(|cause| cause.path == output.path))
}

/// The settings file to blame for a change that no line explains, as when a default gives way.
pub fn edited_settings<'a>(sides: &Sides<'a>, change: &AccessChange<'a>) -> Option<&'a Source> {
    let comparison = sides.parents.first()?;
    // Texts are compared, since a file on disk has no id to hold against a commit's.
    let is_edited = |holder: Holder<'a>| {
        let earlier = comparison.in_parent(&holder);
        earlier.is_none_or(|earlier| **earlier.agent().text != **holder.agent().text)
    };
    if change.holder.is_some_and(is_edited) {
        return None;
    }
    let [before, after] = [comparison.parent, sides.child].map(|side| {
        let resolution = side
            .resolutions
            .get(change.actor.harness, &change.actor.project);
        let settings = resolution.into_iter().flat_map(|it| &it.settings);
        settings.map(|it| &*it.source).collect::<Vec<&Source>>()
    });
    let only_in = |one: &[&'a Source], other: &[&Source]| {
        let is_kept = |own: &Source| {
            other
                .iter()
                .any(|it| it.path == own.path && **it.text == **own.text)
        };
        one.iter().copied().find(|own| !is_kept(own))
    };
    only_in(&after, &before).or_else(|| only_in(&before, &after))
}

//! What brought a change of access about.

use crate::{
    check::access_changes::{AccessChange, Sides},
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
pub fn edited_settings<'a>(sides: &Sides<'a>, change: &AccessChange) -> Option<&'a Source> {
    let (parent, child) = (sides.parents.first()?.parent, sides.child);
    let is_edited =
        |path: &str| parent.snapshot().files.get(path) != child.snapshot().files.get(path);
    if change.holder.is_some_and(|holder| is_edited(holder.path)) {
        return None;
    }
    let actor = &change.actor;
    let resolutions =
        [child, parent].map(|side| side.resolutions.get(actor.harness, &actor.project));
    let settings = resolutions
        .into_iter()
        .flatten()
        .flat_map(|it| &it.settings);
    settings
        .map(|it| &*it.source)
        .find(|source| is_edited(&source.path))
}

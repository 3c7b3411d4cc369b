//! How the access of sessions differs from what it was, and that of skills, commands and jobs.

use super::{
    access_changes::{AccessChange, Extent, Sides},
    actor::Actor,
    assessment::Assessment,
    comparison::Comparison,
    parts::Invoked,
};
use crate::{
    access::{self, Access, Action, Change},
    harness::{self, Harness, Kind, Ownership},
    model::Target,
};
use rustc_hash::FxHashMap;
use std::{collections::BTreeSet, sync::Arc};

impl<'a> Sides<'a> {
    fn assessments(&self) -> impl Iterator<Item = &'a Assessment> {
        self.parents
            .iter()
            .map(|comparison| comparison.parent)
            .chain([self.child])
    }

    /// The changes in `after`, given a way to find the same actor's access on another side.
    fn against(
        &self,
        after: &Access,
        earlier: impl Fn(&Comparison) -> Option<Access>,
        extent: Extent,
    ) -> Vec<Change> {
        let access = |side: &Comparison| earlier(side).map(Arc::new);
        let before =
            |index: usize| Some((access(&self.parents[index])?, self.others(index, access)));
        self.compare(after, &before, extent)
    }

    pub(super) fn of_sessions(&self, extent: Extent) -> Vec<AccessChange<'a>> {
        let places: BTreeSet<&(Target, String)> = self
            .assessments()
            .flat_map(|side| side.parts.of_sessions.keys())
            .collect();
        let in_use: BTreeSet<Target> = self
            .assessments()
            .flat_map(Assessment::harnesses_in_use)
            .map(|it| it.id())
            .collect();
        let mut all = Vec::new();
        for (id, project) in places {
            let is_there = in_use.contains(id) && self.child.snapshot().has_folder(project);
            let Some(harness) = harness::named(id).filter(|_| is_there) else {
                continue;
            };
            let earlier = |side: &Comparison| {
                Some(side.parent.session(
                    harness,
                    earlier_project(side.parent, self.child, harness, project),
                ))
            };
            let is_borrowed = |change: &Change| {
                let mut files = self
                    .assessments()
                    .flat_map(|side| side.parts.of_session(id, project));
                let declared = change
                    .start
                    .as_ref()
                    .map(|start| start.autorun.quote.path());
                declared.is_some_and(|path| {
                    files.any(|file| {
                        *file.path == *path && file.claim.format.ownership == Ownership::Borrowed
                    })
                })
            };
            let settings = |side: &'a Assessment| {
                side.resolutions
                    .get(id, project)
                    .map_or(&[][..], |it| &it.settings)
            };
            let first_settings = self
                .parents
                .first()
                .map_or(&[][..], |first| settings(first.parent));
            for mut change in self.against(&self.child.session(harness, project), earlier, extent) {
                super::first_edit::attribute(&mut change, first_settings, settings(self.child));
                all.push(AccessChange {
                    is_borrowed: is_borrowed(&change),
                    ..AccessChange::new(Actor::session(id, project), change)
                });
            }
        }
        all
    }

    /// A new one is held against the session, since all that it adds is what it approves and starts.
    pub(super) fn of_invoked(&self, extent: Extent) -> Vec<AccessChange<'a>> {
        let own = Cast::of(self.child);
        let sides = self
            .parents
            .iter()
            .chain(self.bases.iter().map(|(_, base)| base));
        let casts: Vec<(&Assessment, Cast)> = sides
            .map(|side| (side.parent, Cast::of(side.parent)))
            .collect();
        let earlier_self = |side: &Assessment, invoked: &Invoked<'a>| {
            let (_, cast) = casts.iter().find(|(its, _)| std::ptr::eq(*its, side))?;
            cast.counterpart(invoked, &own)
        };
        let is_unchanged = |invoked: &Invoked<'a>| {
            let resolution = |side: &Assessment| {
                side.resolutions
                    .get(invoked.harness().id(), &invoked.file.project)
                    .map(Arc::as_ptr)
            };
            self.parents
                .iter()
                .all(|side| match earlier_self(side.parent, invoked) {
                    Some(old) if Arc::ptr_eq(old.part, invoked.part) => {
                        !old.part.has_own_access()
                            || resolution(side.parent) == resolution(self.child)
                    }
                    old => {
                        !invoked.part.has_own_access()
                            && old.is_none_or(|old| !old.part.has_own_access())
                    }
                })
        };
        let changed: Vec<Invoked> = self
            .child
            .parts
            .invoked()
            .filter(|invoked| !is_unchanged(invoked))
            .collect();
        let changes = crate::parallel::map(&changed, |invoked| {
            let is_new = self
                .parents
                .iter()
                .all(|side| earlier_self(side.parent, invoked).is_none());
            let after = invoked.access(&self.child.resolutions);
            let changes = match is_new {
                true if self.parents.is_empty() => Vec::new(),
                true => {
                    // The session keeps its guards, whatever a newcomer leaves behind.
                    let changes = access::widenings(&without(invoked, self.child), &after, &[]);
                    changes
                        .into_iter()
                        .map(|change| Change {
                            weakens_guard: false,
                            ..change
                        })
                        .collect()
                }
                false => {
                    let earlier = |side: &Comparison| {
                        Some(earlier_self(side.parent, invoked)?.access(&side.parent.resolutions))
                    };
                    self.against(&after, earlier, extent)
                }
            };
            of_one(invoked, changes)
        });
        let mut all: Vec<AccessChange> = changes.into_iter().flatten().collect();
        if let ([parent], true) = (&self.parents[..], extent > Extent::Rises) {
            let gone = parent.parent.parts.invoked().filter(|old| {
                old.part.has_own_access() && own.counterpart(old, &casts[0].1).is_none()
            });
            for old in gone {
                let changes = access::narrowings(
                    &old.access(&parent.parent.resolutions),
                    &without(&old, parent.parent),
                    &[],
                );
                all.extend(of_one(&old, changes));
            }
        }
        all
    }
}

/// The session's access while `invoked` is not active, less what starts with the session.
fn without(invoked: &Invoked, side: &Assessment) -> Access {
    let session = side
        .resolutions
        .in_project(&invoked.file.project)
        .of(invoked.harness())
        .session();
    Access {
        confinement: Vec::new(),
        ..session.access
    }
}

fn of_one<'a>(invoked: &Invoked, changes: Vec<Change>) -> Vec<AccessChange<'a>> {
    let actor = Actor::new(
        invoked.harness().id(),
        &invoked.file.project,
        invoked.part.kind,
        &invoked.part.name,
    );
    let is_approval = |change: &Change| {
        let is_own = change
            .now
            .as_ref()
            .is_some_and(|now| Arc::ptr_eq(&now.source, &invoked.part.source));
        is_own
            && !change.weakens_guard
            && change
                .action()
                .is_some_and(|action| action != Action::Start)
            && change.direction != access::Direction::Narrower
    };
    let approvals: indexmap::IndexSet<String> = changes
        .iter()
        .filter(|it| is_approval(it))
        .filter_map(|it| Some(it.now.as_ref()?.text()))
        .collect();
    let approvals: Arc<[String]> = approvals.into_iter().collect();
    let found = changes.into_iter().map(|change| AccessChange {
        approvals: is_approval(&change).then(|| approvals.clone()),
        ..AccessChange::new(actor.clone(), change)
    });
    found.collect()
}

type Key<'a> = (Target, Kind, &'a str, &'a str);

/// A snapshot's skills, commands and jobs, by harness, kind, path and name.
struct Cast<'a>(FxHashMap<Key<'a>, Invoked<'a>>);

impl<'a> Cast<'a> {
    fn key(invoked: &Invoked<'a>) -> Key<'a> {
        (
            invoked.harness().id(),
            invoked.part.kind,
            &invoked.part.source.path,
            &invoked.part.name,
        )
    }

    fn of(assessment: &'a Assessment) -> Self {
        Self(
            assessment
                .parts
                .invoked()
                .map(|invoked| (Self::key(&invoked), invoked))
                .collect(),
        )
    }

    /// The same one here, or one that `theirs` lacks and that has its file, its name or its very text.
    fn counterpart(&self, invoked: &Invoked<'a>, theirs: &Self) -> Option<Invoked<'a>> {
        let (harness, kind, path, name) = Self::key(invoked);
        let moved = || {
            let alike = self.0.iter().filter(|(key, other)| {
                (key.0, key.1) == (harness, kind)
                    && (key.2 == path
                        || key.3 == name
                        || **other.part.source.text == **invoked.part.source.text)
                    && !theirs.0.contains_key(*key)
            });
            alike.min_by_key(|(key, _)| **key).map(|(_, other)| other)
        };
        self.0
            .get(&(harness, kind, path, name))
            .or_else(|| invoked.part.has_own_access().then(moved)?)
            .copied()
    }
}

/// Where a project stood in `parent`. A new folder with settings may be one that went.
fn earlier_project<'a>(
    parent: &'a Assessment,
    child: &Assessment,
    harness: &dyn Harness,
    project: &'a str,
) -> &'a str {
    if parent.snapshot().has_folder(project) {
        return project;
    }
    let texts = |assessment: &Assessment, project: &str| {
        let settings = assessment
            .resolutions
            .get(harness.id(), project)
            .into_iter()
            .flat_map(|it| &it.settings);
        settings
            .map(|settings| settings.source.text.to_string())
            .collect::<Vec<_>>()
    };
    let gone = parent
        .resolutions
        .0
        .keys()
        .filter(|(id, folder)| *id == harness.id() && !child.snapshot().has_folder(folder));
    let likeliest = gone.max_by_key(|(_, folder)| texts(parent, folder) == texts(child, project));
    likeliest.map_or(project, |(_, folder)| folder)
}

//! The components of a snapshot that are no agents: what is wrong with them, and what they start.

use super::{
    load::{Findings, Loaded, findings},
    resolution::Resolutions,
};
use crate::{
    access::{Access, Autorun},
    harness::{self, Component, Harness, Ownership, Part, Settings},
    model::Target,
    rules::{Site, Subject},
};
use rustc_hash::FxHashSet;
use std::{collections::BTreeMap, sync::Arc};

pub struct Parts {
    /// Owners before borrowers, then by project and harness.
    pub files: Vec<Arc<Loaded>>,
    /// By harness and project, those that bear on its session.
    pub of_sessions: BTreeMap<(Target, String), Vec<Arc<Loaded>>>,
}

/// A skill, a command or a job, with the file that it is in.
#[derive(Clone, Copy)]
pub struct Invoked<'a> {
    pub file: &'a Loaded,
    pub part: &'a Arc<Part>,
}

impl Invoked<'_> {
    pub fn harness(&self) -> &'static dyn Harness {
        self.file.claim.harness
    }

    /// As its own harness has it.
    pub fn access(&self, resolutions: &Resolutions) -> Access {
        match &self.part.job {
            Some(job) => Access {
                autoruns: self.part.autoruns.clone(),
                ..job.access(self.settings(resolutions))
            },
            None => resolutions
                .in_project(&self.file.project)
                .of(self.harness())
                .invoked(self.part),
        }
    }

    fn settings<'a>(&self, resolutions: &'a Resolutions) -> &'a [Arc<Settings>] {
        let resolution = resolutions.get(self.harness().id(), &self.file.project);
        resolution.map_or(&[], |it| &it.settings)
    }
}

impl Parts {
    pub fn new(mut files: Vec<Arc<Loaded>>) -> Self {
        files.retain(|file| !file.components.is_empty());
        let order = |file: &Loaded| {
            let is_its = |harness: &&dyn Harness| harness.id() == file.claim.harness.id();
            (
                file.claim.format.ownership == Ownership::Borrowed,
                harness::HARNESSES.iter().position(is_its),
            )
        };
        files.sort_by(|one, other| {
            let ((one_borrows, one_harness), (other_borrows, other_harness)) =
                (order(one), order(other));
            (one_borrows, &one.project, one_harness).cmp(&(
                other_borrows,
                &other.project,
                other_harness,
            ))
        });
        let mut of_sessions: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for file in files
            .iter()
            .filter(|file| file.claim.format.kind.shapes_session())
        {
            // A manifest's own folder is no project.
            let project = if file.claim.format.plugins.is_some() {
                ""
            } else {
                &file.project
            };
            of_sessions
                .entry((file.claim.harness.id(), project.to_owned()))
                .or_default()
                .push(file.clone());
        }
        Self { files, of_sessions }
    }

    /// Several harnesses read some files, and several files import one; a fault in it is one finding.
    pub fn findings(&self) -> Findings {
        let mut seen = FxHashSet::default();
        let all = self.files.iter().flat_map(|file| &file.findings);
        let distinct = all.filter(|found| {
            seen.insert((
                found.rule,
                &found.path,
                found.line,
                found.column,
                &found.evidence,
            ))
        });
        distinct.cloned().collect()
    }

    /// What is wrong with the jobs, which takes the settings to tell.
    pub fn exposures(&self, resolutions: &Resolutions) -> Findings {
        let of_job = |invoked: Invoked| {
            let part = invoked.part;
            let exposure = part.job.as_ref()?.exposure(invoked.settings(resolutions))?;
            let site = Site::of(&part.source).in_harness(invoked.harness().id());
            Some(findings(&Subject::Exposure(site, part, &exposure)))
        };
        self.invoked().filter_map(of_job).flatten().collect()
    }

    pub fn invoked(&self) -> impl Iterator<Item = Invoked<'_>> {
        let all = self
            .files
            .iter()
            .flat_map(|file| file.parts().map(move |part| Invoked { file, part }));
        all.filter(|invoked| invoked.part.kind.is_invoked())
    }

    pub fn of_session(&self, harness: Target, project: &str) -> &[Arc<Loaded>] {
        self.of_sessions
            .get(&(harness, project.to_owned()))
            .map_or(&[], Vec::as_slice)
    }

    /// Gives a session what these files start, and the hooks in them that can block.
    pub fn complete(
        &self,
        session: &mut Access,
        harness: &dyn Harness,
        project: &str,
        resolutions: &Resolutions,
    ) {
        let settings = resolutions
            .get(harness.id(), project)
            .map_or(&[][..], |it| &it.settings);
        let decided = |autorun: &Autorun| harness.decide(settings, autorun.clone());
        for file in self.of_session(harness.id(), project) {
            let is_unread = |component: &Component| matches!(component, Component::Unreadable(kind, ..) if kind.shapes_session());
            session.has_unread_autoruns |= file.components.iter().any(is_unread);
            for part in file.parts().filter(|part| part.kind.shapes_session()) {
                session.autoruns.extend(part.autoruns.iter().map(decided));
                // A team that drops a plug-in from its marketplace weakens nobody's session.
                session.confinement.extend(
                    part.confinement
                        .iter()
                        .filter(|_| !file.is_in_plugin)
                        .cloned(),
                );
            }
        }
        session.lift_idle_hooks();
    }
}

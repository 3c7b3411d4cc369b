//! The change that a command means: which snapshot, against which parents.

use super::{
    access_changes::Extent,
    assessment::Assessment,
    config_file::Options,
    engine::Engine,
    judge::Judge,
    policy_file::under_configured_policy,
    step::{Parent, Step},
    verdict::Verdict,
    view::{View, Viewer},
};
use crate::{
    error::Result,
    snapshot::{Oid, PendingIndex, Repository},
};
use std::{mem::ManuallyDrop, path::Path, sync::Arc};

#[derive(Clone, Copy)]
pub enum Against<'a> {
    /// The index against the parents of the coming commit.
    Parents,
    /// The work tree against `HEAD`, or a commit against its parents.
    Last { rev: Option<&'a str> },
    /// The work tree, or a commit, against its merge base with `base`.
    Base { base: &'a str, rev: Option<&'a str> },
}

/// Keeps a large result until the process ends, since freeing it piece by piece takes a tenth of a run.
pub fn lasting<T>(value: T) -> ManuallyDrop<T> {
    ManuallyDrop::new(value)
}

pub fn assess_revision(folder: &Path, rev: &str, options: &Options) -> Result<Assessment> {
    let repository = Repository::open(folder)?;
    let view = Viewer::new(&repository, options)?.view(repository.revision(rev)?)?;
    view.config_file.validate()?;
    let engine = lasting(Engine::default());
    let assessment = engine.assess(view);
    assessment.findings();
    engine.check_complete()?;
    Ok(assessment)
}

/// With its commit, where there are several to tell apart.
type ParentView = (Option<Oid>, View);

fn views(
    viewer: &mut Viewer,
    against: Against,
    pending: Option<PendingIndex>,
) -> Result<(View, Vec<ParentView>)> {
    let repository = viewer.repository;
    // HEAD is listed while git is still at work; the index then costs only what is staged.
    let head = pending.as_ref().map(|_| viewer.view(repository.head()));
    let child = match (pending, against) {
        (Some(pending), _) => viewer.view(pending.finish(repository)?)?,
        (_, Against::Last { rev: Some(rev) } | Against::Base { rev: Some(rev), .. }) => {
            viewer.view(repository.revision(rev)?)?
        }
        _ => viewer.work_tree()?,
    };
    let commits = match against {
        Against::Base { base, rev } => repository.merge_bases(base, rev.unwrap_or("HEAD"))?,
        Against::Last { rev: Some(rev) } => repository.parents_of(rev)?,
        _ if repository.is_merging()? => repository.parents()?,
        _ if !repository.has_commits() => Vec::new(),
        _ => {
            return Ok((
                child,
                vec![(
                    None,
                    head.unwrap_or_else(|| viewer.view(repository.head()))?,
                )],
            ));
        }
    };
    let parents = commits
        .into_iter()
        .map(|commit| Ok((Some(commit.id), viewer.view(commit.revision)?)));
    Ok((child, parents.collect::<Result<_>>()?))
}

/// Hands the step to `judge`; `None` if the engine has the same inputs on every side.
pub fn step<T>(
    folder: &Path,
    options: &Options,
    against: Against,
    judge: impl FnOnce(&Step) -> T,
) -> Result<Option<T>> {
    let pending = matches!(against, Against::Parents)
        .then(|| PendingIndex::start(folder))
        .transpose()?;
    let repository = lasting(Repository::open(folder)?);
    let mut viewer = lasting(Viewer::new(&repository, options)?);
    let (child, parents) = views(&mut viewer, against, pending)?;
    // A faulty configuration may have lost the keys that say what the inputs are.
    child.config_file.validate()?;
    // The shortcut that each step takes, taken for all of them at once. The other callers report
    // how many agents there are, and so need the files read in any case.
    let has_same_inputs =
        !parents.is_empty() && parents.iter().all(|(_, parent)| parent.is_same(&child));
    if has_same_inputs && matches!(against, Against::Parents) {
        tracing::debug!("skipped: nothing that we read has changed");
        return Ok(None);
    }
    crate::prose::warm_up();
    // Only now, so that a commit with nothing of ours in it costs no further call to git.
    if let Some(options) = under_configured_policy(folder, options)? {
        return step(folder, &options, against, judge);
    }
    step_between(
        &lasting(Engine::default()),
        &mut viewer,
        child,
        parents,
        judge,
    )
    .map(Some)
}

pub(super) fn step_between<T>(
    engine: &Engine,
    viewer: &mut Viewer,
    child: View,
    parents: Vec<ParentView>,
    judge: impl FnOnce(&Step) -> T,
) -> Result<T> {
    child.config_file.validate()?;
    let child = lasting(Arc::new(engine.assess(child)));
    let parents = parents.into_iter().map(|(commit, view)| Parent {
        commit,
        assessment: Arc::new(engine.assess(view)),
    });
    let parents = lasting(parents.collect::<Vec<_>>());
    let judged = judge(&lasting(Step::new(engine, viewer, &child, &parents)?));
    engine.check_complete()?;
    Ok(judged)
}

/// The verdict on a step, today.
pub fn new_in(step: &Step) -> Verdict {
    step.judge(Judge::today(step.config()).day, Extent::Rises)
        .verdict
}

pub fn what_is_new(folder: &Path, options: &Options, against: Against) -> Result<Verdict> {
    Ok(step(folder, options, against, new_in)?.unwrap_or_default())
}

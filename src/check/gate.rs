//! The verdicts that `check` gives: on a whole snapshot, or on what a change adds to it.

use super::{Assessment, Engine, Focus, Options, Policy, Scope, ScopeCache, Step};
use crate::{
    compile::Lock,
    document,
    error::Result,
    harness::{HARNESSES, roo_code::MODES_FILE},
    model::{Finding, Severity},
    parallel, prose,
    snapshot::{Listing, PendingIndex, ReadError, Repository, Revision, Snapshot},
};
use rustc_hash::FxHashSet;
use std::{mem::ManuallyDrop, path::Path, sync::Arc};

#[derive(Default)]
pub struct Verdict {
    /// Errors first, then by place.
    pub findings: Vec<Finding>,
    /// Those that an exception covers.
    pub accepted: Vec<Finding>,
    pub agents: usize,
}

impl Verdict {
    pub fn new(mut findings: Vec<Finding>, agents: usize) -> Self {
        findings.sort_by(|a, b| {
            (a.severity, &a.path, a.line, a.column).cmp(&(b.severity, &b.path, b.line, b.column))
        });
        Self {
            findings,
            accepted: Vec::new(),
            agents,
        }
    }

    /// Sorts `findings` into those to report and those that an exception covers.
    pub(super) fn judged<'f>(
        findings: impl Iterator<Item = &'f Arc<Finding>>,
        policy: Policy,
        agents: usize,
    ) -> Self {
        let judged = findings.filter_map(|finding| policy.regardless_of_exceptions(finding));
        let (accepted, reported) = judged.partition(|finding| policy.exception(finding).is_some());
        Self {
            accepted,
            ..Self::new(reported, agents)
        }
    }

    /// Everything that is wrong with a snapshot.
    pub fn of(assessment: &Assessment) -> Self {
        Self::judged(
            assessment.findings.iter(),
            Policy::today(&assessment.scope.config),
            assessment.agents().count(),
        )
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }

    pub fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }
}

impl Step<'_> {
    /// What the hook reports for this step, given the findings about the change itself.
    pub fn verdict(&self, about_change: &[Arc<Finding>], policy: Policy) -> Verdict {
        let policy = Policy {
            governing: self.governing_core(),
            ..policy
        };
        Verdict::judged(
            self.new_findings().iter().chain(about_change),
            policy,
            self.child.agents().count(),
        )
    }
}

/// A snapshot with the scope that it was listed by.
pub type View = (Snapshot, Arc<Scope>);

/// Lists revisions one after another, each at the cost of what differs from the last.
pub struct Viewer {
    scopes: ScopeCache,
    last: Option<(Listing, Arc<Scope>)>,
}

impl Viewer {
    pub fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            scopes: ScopeCache::new(options)?,
            last: None,
        })
    }

    pub fn view(&mut self, revision: &Revision) -> Result<View, ReadError> {
        let scope = self.scopes.of(revision)?;
        let start = self
            .last
            .take()
            .filter(|(_, last)| Arc::ptr_eq(last, &scope))
            .map(|(listing, _)| listing);
        let committed = start
            .unwrap_or_default()
            .advance(&revision.unstaged(), &*scope)?;
        let snapshot = committed.advance(revision, &*scope)?.snapshot(revision);
        self.last = Some((committed, scope.clone()));
        Ok((snapshot, scope))
    }
}

/// The findings in the index that no parent of the coming commit has.
pub fn staged(folder: &Path, options: &Options) -> Result<Verdict> {
    let pending = PendingIndex::start(folder)?;
    let repository = lasting(Repository::open(folder)?);
    let mut viewer = Viewer::new(options)?;
    // HEAD is listed while git is still at work; the index then costs only what is staged.
    let head = viewer.view(&repository.head());
    let index = pending.finish(&repository)?;
    let mut parents = vec![head?];
    let (snapshot, scope) = viewer.view(&index)?;
    for parent in repository.merging()? {
        parents.push(viewer.view(&parent)?);
    }
    let is_same =
        |(files, config): &View| Arc::ptr_eq(config, &scope) && files.has_same_files(&snapshot);
    if parents.iter().all(is_same) {
        return Ok(Verdict::default());
    }
    load_word_lists();
    compare((snapshot, scope), parents, true)
}

/// The findings of `child` that none of `parents` has.
pub fn changes_to(child: View, parents: Vec<View>) -> Result<Verdict> {
    compare(child, parents, false)
}

/// With `may_skip_agents`, the verdict's count of agents is of those that were read.
fn compare((snapshot, scope): View, parents: Vec<View>, may_skip_agents: bool) -> Result<Verdict> {
    scope.validate()?;
    let engine = lasting(Engine::default());
    let governing = Step::governing(
        &scope.config.core,
        parents.iter().map(|(_, scope)| &scope.config.core),
    );
    let assess = |focus: Option<&Focus>| {
        let earlier = || {
            parents
                .iter()
                .map(|(snapshot, scope)| engine.assess(snapshot.clone(), scope, None, focus))
                .collect::<Vec<_>>()
        };
        // In turn, the parents reuse what the child has parsed. A narrow pass has little to share.
        let is_apart = focus.is_some_and(|focus| focus.only.is_some());
        lasting(parallel::join(
            || engine.assess(snapshot.clone(), &scope, governing, focus),
            earlier,
            is_apart,
        ))
    };
    let mut focus = focus(&engine, &snapshot, &scope, &parents);
    let mut narrow = None;
    if let Some(focus) = focus.as_mut().filter(|_| may_skip_agents) {
        focus.only = files_of_changed_roles(focus, &scope);
        narrow = focus
            .only
            .is_some()
            .then(|| assess(Some(focus)))
            .filter(|both| both.1.iter().all(|parent| is_same_team(&both.0, parent)));
        focus.only = None;
    }
    let both = narrow.unwrap_or_else(|| assess(focus.as_ref()));
    if let Some(id) = engine.take_missing() {
        return Err(ReadError::Missing(id).into());
    }
    let step = Step::new(&both.0, &both.1);
    Ok(step.verdict(&step.change_findings(), Policy::today(&scope.config)))
}

/// The changed roles with their records and outputs, if nothing else changed.
fn files_of_changed_roles(focus: &Focus, scope: &Scope) -> Option<FxHashSet<String>> {
    let roles: Vec<&str> = focus
        .paths
        .iter()
        .map(|path| &**path)
        .filter(|path| scope.classify(path).role.is_some())
        .collect();
    let slugs = || roles.iter().map(|path| document::stem(path));
    let places = |slug| {
        HARNESSES.into_iter().map(move |harness| {
            harness
                .output_entry(slug)
                .unwrap_or_else(|| harness.output_path(slug))
        })
    };
    let own = slugs()
        .flat_map(places)
        .chain(slugs().map(Lock::path))
        .chain(roles.iter().map(|path| (*path).to_owned()));
    let own: FxHashSet<String> = own.collect();
    let mut changed = focus
        .paths
        .iter()
        .map(|path| &**path)
        .filter(|path| *path != MODES_FILE)
        .chain(focus.entries.iter().map(String::as_str));
    (!roles.is_empty() && changed.all(|place| own.contains(place))).then_some(own)
}

/// Whether the roles that were read are to the other agents what they were before, so that no rule
/// about several agents can have news.
fn is_same_team(child: &Assessment, parent: &Assessment) -> bool {
    let standing = |assessment: &Assessment| {
        let each = assessment.units.iter().map(|unit| {
            let agent = unit.agent();
            let role = agent.valid_role().filter(|role| {
                role.slug == document::stem(&agent.path) && agent.persona().is_none()
            })?;
            Some((agent.path.clone(), role.capabilities, role.targets.clone()))
        });
        each.collect::<Option<Vec<_>>>()
    };
    let (now, before) = (standing(child), standing(parent));
    now.is_some() && now == before
}

/// The prose analysis builds its tables on first use; this has that done while git is at work.
pub(super) fn load_word_lists() {
    parallel::warm_up(|| drop((prose::claims("Run it."), prose::strip_fluff("You are one."))));
}

/// Keeps a large result until the process ends, since freeing it piece by piece takes a tenth of a run.
pub fn lasting<T>(value: T) -> ManuallyDrop<T> {
    ManuallyDrop::new(value)
}

/// The files that differ from a parent's; `None` if one of them bears on every agent.
fn focus(engine: &Engine, child: &Snapshot, scope: &Arc<Scope>, parents: &[View]) -> Option<Focus> {
    let mut focus = Focus::default();
    for (parent, parent_scope) in parents {
        if !Arc::ptr_eq(scope, parent_scope) {
            return None;
        }
        for (one, other) in [(child, parent), (parent, child)] {
            focus.paths.extend(
                one.files
                    .iter()
                    .filter(|(path, file)| other.files.get(*path) != Some(file))
                    .map(|(path, _)| path.clone()),
            );
        }
        if focus.paths.contains(MODES_FILE) {
            let files = engine.shared_files(&[child, parent]);
            if files.iter().any(|file| file.fault.is_some()) {
                return None;
            }
            let texts = |index: usize| -> FxHashSet<(&String, &str)> {
                files
                    .get(index)
                    .iter()
                    .flat_map(|file| {
                        file.entries
                            .iter()
                            .map(|(name, (span, _))| (name, &file.text[span.clone()]))
                    })
                    .collect()
            };
            focus.entries.extend(
                texts(0)
                    .symmetric_difference(&texts(1))
                    .map(|(name, _)| (*name).clone()),
            );
        }
    }
    let bears_on_all = |path: &Arc<str>| {
        let class = scope.classify(path);
        class.is_settings || class.is_ignore
    };
    focus.has_roles = focus
        .paths
        .iter()
        .map(|path| scope.classify(path))
        .any(|class| class.role.is_some() || class.is_lock);
    (!focus.paths.iter().any(bears_on_all)).then_some(focus)
}

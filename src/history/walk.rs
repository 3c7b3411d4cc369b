//! Visits the window's commits, parents first, judging each against its parents.

use super::{
    Event, PermissionChange, PolicyChange, RefusedCommit, Window, ledger,
    lifetimes::{Alive, Lifetimes},
    months,
    selection::Selection,
};
use crate::{
    check::{Assessment, Engine, Policy, Step, View, Viewer},
    model::{Config, Severity},
    snapshot::{Commit, ReadError, Repository},
};
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, mpsc};

/// How many commits are listed ahead of the one being judged.
const LISTED_AHEAD: usize = 16;

/// A commit's files, judged.
#[derive(Clone)]
pub struct State {
    pub assessment: Arc<Assessment>,
    pub alive: Arc<Alive>,
}

/// What a walk goes over.
#[derive(Clone, Copy)]
pub struct Route<'a> {
    pub commits: &'a [Commit],
    pub selection: &'a Selection,
    pub window: &'a Window,
    /// The configuration of the audited revision.
    pub current: &'a Config,
    /// When compliance is taken, each with the commit that was the tip then: just before the
    /// window, and at each month's end.
    pub moments: &'a [(Option<usize>, Timestamp)],
}

/// What a walk found. Commits are given by their position.
#[derive(Default)]
pub struct Found {
    pub lifetimes: Lifetimes,
    pub permission_changes: Vec<PermissionChange>,
    pub policy_changes: Vec<PolicyChange>,
    pub refused_commits: Vec<RefusedCommit>,
    /// Agents and compliant agents, for each of the route's moments.
    pub standings: Vec<(usize, usize)>,
    /// The lives that were going on when the window began.
    pub at_start: FxHashSet<usize>,
    pub end: Option<State>,
    pub unread: Vec<(usize, ReadError)>,
    pub has_agents: bool,
}

struct Walk<'a> {
    route: Route<'a>,
    engine: Engine,
    /// Each is dropped when its last child has been visited.
    states: FxHashMap<usize, State>,
    found: Found,
}

pub fn walk(
    repository: &Repository,
    route: Route,
    mut viewer: Viewer,
    progress: &dyn Fn(usize, usize),
) -> Found {
    let Route {
        commits,
        selection,
        moments,
        ..
    } = route;
    let mut children_left = vec![0usize; commits.len()];
    let judged = (0..commits.len()).filter(|commit| selection.is_judged(*commit));
    judged
        .flat_map(|commit| &selection.parents[commit])
        .for_each(|parent| children_left[*parent] += 1);
    let measured: FxHashSet<usize> = moments.iter().filter_map(|(commit, _)| *commit).collect();
    let is_needed = |commit: &usize| {
        selection.is_inside[*commit] || children_left[*commit] > 0 || measured.contains(commit)
    };
    let needed: &Vec<usize> = &(0..commits.len()).filter(is_needed).collect();

    let found = Found {
        standings: vec![(0, 0); moments.len()],
        ..Found::default()
    };
    let mut walk = Walk {
        route,
        engine: Engine::default(),
        states: FxHashMap::default(),
        found,
    };
    std::thread::scope(|threads| {
        let (sender, views) = mpsc::sync_channel(LISTED_AHEAD);
        let mut view =
            move |commit: usize| viewer.view(&repository.at_tree(Some(commits[commit].tree)));
        threads.spawn(move || {
            needed
                .iter()
                .try_for_each(|commit| sender.send(view(*commit)).ok())
        });
        for (done, (&commit, view)) in needed.iter().zip(views).enumerate() {
            progress(done, needed.len());
            let state = walk.visit(commit, view);
            for parent in selection.parents[commit]
                .iter()
                .filter(|_| selection.is_judged(commit))
            {
                children_left[*parent] -= 1;
                if children_left[*parent] == 0 {
                    walk.states.remove(parent);
                }
            }
            if let Some(state) = state {
                walk.measure(commit, &state);
                walk.states
                    .extend((children_left[commit] > 0).then_some((commit, state)));
            }
        }
    });
    walk.found
}

impl<'a> Route<'a> {
    pub fn policy(self, config: &'a Config, moment: Timestamp) -> Policy<'a> {
        Policy {
            config,
            current: self.current,
            governing: None,
            day: self.window.day(moment),
        }
    }
}

impl Walk<'_> {
    fn measure(&mut self, commit: usize, state: &State) {
        let (route, found) = (self.route, &mut self.found);
        for (standing, (_, moment)) in found
            .standings
            .iter_mut()
            .zip(route.moments)
            .filter(|(_, (tip, _))| *tip == Some(commit))
        {
            *standing = months::compliance(
                &state.assessment,
                route.policy(&state.assessment.scope.config, *moment),
            );
        }
        if route.moments[0].0 == Some(commit) || route.selection.is_cut[commit] {
            found.at_start.extend(state.alive.lives());
        }
        if route
            .moments
            .last()
            .is_some_and(|(tip, _)| *tip == Some(commit))
        {
            found.end = Some(state.clone());
        }
    }

    /// `None` if neither the commit nor its first parent can be read.
    fn visit(&mut self, commit: usize, view: Result<View, ReadError>) -> Option<State> {
        let is_judged = self.route.selection.is_judged(commit);
        let parents = &self.route.selection.parents[commit];
        let known: Vec<State> = parents
            .iter()
            .filter(|_| is_judged)
            .filter_map(|parent| self.states.get(parent).cloned())
            .collect();
        let assessed = view.and_then(|(snapshot, scope)| {
            let is_same = |state: &&State| {
                Arc::ptr_eq(&state.assessment.scope, &scope)
                    && state.assessment.snapshot.has_same_files(&snapshot)
            };
            if let Some(same) = known.iter().find(is_same) {
                return Ok(same.assessment.clone());
            }
            let governing = Step::governing(
                &scope.config.core,
                known
                    .iter()
                    .map(|state| &state.assessment.scope.config.core),
            );
            let assessment = self.engine.assess(snapshot, &scope, governing, None);
            self.engine
                .take_missing()
                .map_or(Ok(Arc::new(assessment)), |id| Err(ReadError::Missing(id)))
        });
        let assessment = match assessed {
            Ok(assessment) => assessment,
            Err(why) => {
                // What was parsed without the object must not be remembered.
                self.engine = Engine::default();
                self.found.unread.push((commit, why));
                return known.into_iter().next();
            }
        };
        if known
            .iter()
            .all(|state| Arc::ptr_eq(&state.assessment, &assessment))
            && known.len() == 1
        {
            return known.into_iter().next();
        }
        self.found.has_agents |= assessment.agents().next().is_some();
        if !is_judged || known.len() < parents.len() {
            return Some(State {
                alive: Arc::new(self.found.lifetimes.baseline(&assessment)),
                assessment,
            });
        }
        let event = Event::from(&self.route.commits[commit]);
        let step = Step::new(&assessment, known.iter().map(|state| &*state.assessment));
        let about_change = step.change_findings();
        self.found
            .permission_changes
            .extend(ledger::permission_changes(
                &step,
                &event,
                self.route.current,
            ));
        self.found
            .policy_changes
            .extend(ledger::policy_changes(&step, &event));
        let mut errors = step
            .verdict(
                &about_change,
                self.route
                    .policy(&assessment.scope.config, self.route.selection.dates[commit]),
            )
            .findings;
        errors.retain(|finding| finding.severity == Severity::Error);
        errors.iter_mut().for_each(|error| error.diff = None);
        if !errors.is_empty() {
            self.found.refused_commits.push(RefusedCommit {
                event,
                findings: errors,
            });
        }
        let alive = self.found.lifetimes.advance(
            commit,
            &step,
            &known.iter().map(|state| &*state.alive).collect::<Vec<_>>(),
            &about_change,
        );
        Some(State {
            alive: Arc::new(alive),
            assessment: assessment.clone(),
        })
    }
}

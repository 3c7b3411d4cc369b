//! Visits the window's commits, parents first, judging each against its parents.

use super::{
    audit::{AccessChange, Event, PermissionChange, PolicyChange, RefusedCommit},
    ledger,
    lifetimes::{Alive, Lifetimes},
    months,
    selection::Selection,
    window::Window,
};
use crate::{
    check::{self, Assessment, Comparison, Engine, Extent, Judge, Parent, Step, View, Viewer},
    model::{Config, Severity},
    snapshot::{Commit, ReadError},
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
    pub access_changes: Vec<AccessChange>,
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
    /// For what a step needs beside the commits themselves, which another viewer lists ahead.
    viewer: Viewer<'a>,
    /// Each is dropped when its last child has been visited.
    states: FxHashMap<usize, State>,
    found: Found,
}

pub fn walk<'a>(
    route: Route<'a>,
    [mut ahead, viewer]: [Viewer<'a>; 2],
    progress: &dyn Fn(usize, usize),
) -> Found {
    let repository = viewer.repository;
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
        viewer,
        states: FxHashMap::default(),
        found,
    };
    std::thread::scope(|threads| {
        let (sender, views) = mpsc::sync_channel(LISTED_AHEAD);
        let mut view =
            move |commit: usize| ahead.view(repository.at_tree(Some(commits[commit].tree)));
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
    pub fn judge(self, config: &'a Config, moment: Timestamp) -> Judge<'a> {
        Judge {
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
                route.judge(state.assessment.config(), *moment),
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
        let selection = self.route.selection;
        let parents = selection.parents[commit]
            .iter()
            .filter(|_| selection.is_judged(commit));
        let known: Vec<(usize, State)> = parents
            .filter_map(|parent| Some((*parent, self.states.get(parent)?.clone())))
            .collect();
        match view.and_then(|view| self.judge(commit, view, &known)) {
            Ok(state) => Some(state),
            Err(why) => {
                // What was parsed without the object must not be remembered.
                self.engine = Engine::default();
                self.found.unread.push((commit, why));
                known.into_iter().next().map(|(_, state)| state)
            }
        }
    }

    /// `known` are the parents that could be read.
    fn judge(
        &mut self,
        commit: usize,
        view: View,
        known: &[(usize, State)],
    ) -> Result<State, ReadError> {
        let Route {
            commits,
            selection,
            window,
            current,
            ..
        } = self.route;
        let mut same = known
            .iter()
            .filter(|(_, state)| state.assessment.view.is_same(&view));
        let assessment = match (same.next(), known) {
            (Some(_), [(_, only)]) => return Ok(only.clone()),
            (Some((_, same)), _) => same.assessment.clone(),
            (None, _) => Arc::new(self.engine.assess(view)),
        };
        assessment.findings();
        self.engine.check_complete()?;
        self.found.has_agents |= assessment.agents().next().is_some();
        if !selection.is_judged(commit) || known.len() < selection.parents[commit].len() {
            return Ok(State {
                alive: Arc::new(self.found.lifetimes.baseline(&assessment)),
                assessment,
            });
        }
        let parents = known.iter().map(|(parent, state)| Parent {
            commit: Some(commits[*parent].id),
            assessment: state.assessment.clone(),
        });
        let step = Step::new(
            &self.engine,
            &mut self.viewer,
            &assessment,
            &parents.collect::<Vec<_>>(),
        )?;
        let outcome = step.judge(window.day(selection.dates[commit]), Extent::BothWays);
        self.engine.check_complete()?;

        let (found, event) = (&mut self.found, Event::from(&commits[commit]));
        let comparisons: Vec<Comparison> = known
            .iter()
            .map(|(_, state)| Comparison::new(&state.assessment, &assessment))
            .collect();
        found.permission_changes.extend(ledger::permission_changes(
            &assessment,
            &comparisons,
            &event,
            current,
        ));
        found
            .policy_changes
            .extend(ledger::policy_changes(&assessment, &comparisons, &event));
        let changes = check::folded(check::change_rows(&outcome.changes))
            .into_iter()
            .filter(|change| !current.exclude.matches(&change.path));
        found
            .access_changes
            .extend(changes.map(|change| AccessChange {
                event: event.clone(),
                change,
            }));
        let mut errors = outcome.verdict.findings;
        errors.retain(|finding| finding.severity == Severity::Error);
        errors.iter_mut().for_each(|error| error.diff = None);
        if !errors.is_empty() {
            found.refused_commits.push(RefusedCommit {
                event,
                findings: errors,
            });
        }
        let earlier: Vec<&Alive> = known.iter().map(|(_, state)| &*state.alive).collect();
        let alive =
            found
                .lifetimes
                .advance(commit, &assessment, &comparisons, &earlier, &outcome.gains);
        Ok(State {
            alive: Arc::new(alive),
            assessment: assessment.clone(),
        })
    }
}

//! Visits the commits in the order in which they landed, judging each against its parents. It starts
//! at the first commit whatever the window, since only its commit shows a gain that still stands.

use super::{
    audit::{AccessChange, Event, PermissionChange, PolicyChange, RefusedCommit},
    compliance::{self, Compliance},
    ledger,
    lifetimes::{Advance, Lifetimes, State},
    selection::Selection,
    window::Window,
};
use crate::{
    check::{
        self, Assessment, Comparison, Engine, Extent, Judge, Outcome, Parent, Step, View, Viewer,
    },
    model::{Config, Severity},
    snapshot::{Commit, ReadError},
};
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use std::sync::{Arc, mpsc};

/// How many commits are listed ahead of the one being judged. Both jobs come in bursts.
const LISTED_AHEAD: usize = 128;

/// What a walk goes over.
#[derive(Clone, Copy)]
pub struct Route<'a> {
    pub commits: &'a [Commit],
    pub selection: &'a Selection,
    pub window: &'a Window,
    /// The configuration of the audited revision.
    pub current: &'a Config,
    /// When compliance is taken.
    pub moments: &'a [Timestamp],
}

/// What a walk found. Commits are given by their position.
#[derive(Default)]
pub struct Found {
    pub lifetimes: Lifetimes,
    /// These three are the window's.
    pub permission_changes: Vec<PermissionChange>,
    pub access_changes: Vec<AccessChange>,
    pub refused_commits: Vec<RefusedCommit>,
    /// Also those before the window, which may still be in force.
    pub policy_changes: Vec<PolicyChange>,
    /// For each of the route's moments.
    pub measured: Vec<Compliance>,
    pub end: Option<State>,
    pub unread: Vec<(usize, ReadError)>,
    pub has_components: bool,
}

impl Found {
    /// By fingerprint, the commit that last added or changed an exception.
    pub fn exceptions_added(&self) -> FxHashMap<&str, &Event> {
        let added = self
            .policy_changes
            .iter()
            .filter(|change| change.kind == "exception-added");
        added
            .filter_map(|change| Some((&*change.about, change.event.as_ref()?)))
            .collect()
    }
}

struct Walk<'a> {
    route: Route<'a>,
    engine: Engine,
    /// For what a step needs beside the commits themselves, which another viewer lists ahead.
    viewer: Viewer<'a>,
    /// Each is dropped when its last child has been visited.
    states: FxHashMap<usize, State>,
    children_left: Vec<usize>,
    /// For each of the route's moments, the commit that was the tip then.
    tips: Vec<Option<usize>>,
    found: Found,
}

pub fn walk<'a>(
    route: Route<'a>,
    [mut ahead, viewer]: [Viewer<'a>; 2],
    progress: &dyn Fn(usize, usize),
) -> Found {
    let (repository, order) = (viewer.repository, &route.selection.order);
    let mut walk = Walk::new(route, viewer);
    std::thread::scope(|threads| {
        let (sender, views) = mpsc::sync_channel(LISTED_AHEAD);
        threads.spawn(move || {
            for &commit in order {
                let view = ahead.view(repository.at_tree(Some(route.commits[commit].tree)));
                if sender.send(view).is_err() {
                    break;
                }
            }
        });
        for (done, (&commit, view)) in order.iter().zip(views).enumerate() {
            progress(done, order.len());
            walk.visit(commit, view);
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

impl<'a> Walk<'a> {
    fn new(route: Route<'a>, viewer: Viewer<'a>) -> Self {
        let selection = route.selection;
        let mut children_left = vec![0; route.commits.len()];
        for parent in selection
            .order
            .iter()
            .flat_map(|commit| &selection.parents[*commit])
        {
            children_left[*parent] += 1;
        }
        let empty = |moment: &Timestamp| Compliance {
            moment: *moment,
            ..Compliance::default()
        };
        Self {
            route,
            engine: Engine::default(),
            viewer,
            states: FxHashMap::default(),
            children_left,
            tips: route
                .moments
                .iter()
                .map(|moment| selection.tip_at(*moment))
                .collect(),
            found: Found {
                measured: route.moments.iter().map(empty).collect(),
                ..Found::default()
            },
        }
    }

    fn visit(&mut self, commit: usize, view: Result<View, ReadError>) {
        let mut known = Vec::new();
        for &parent in &self.route.selection.parents[commit] {
            self.children_left[parent] -= 1;
            let state = match self.children_left[parent] {
                0 => self.states.remove(&parent),
                _ => self.states.get(&parent).cloned(),
            };
            known.extend(state.map(|state| (parent, state)));
        }
        let state = match view.and_then(|view| self.judge(commit, view, &known)) {
            Ok(state) => state,
            Err(why) => {
                // What was parsed without the object must not be remembered.
                self.engine = Engine::default();
                self.found.unread.push((commit, why));
                let Some((_, first_parent)) = known.into_iter().next() else {
                    return;
                };
                first_parent
            }
        };
        if self.route.selection.is_on_main_line[commit] {
            self.land(commit, &state);
        }
        if self.children_left[commit] > 0 {
            self.states.insert(commit, state);
        }
    }

    fn land(&mut self, commit: usize, state: &State) {
        let (route, found) = (self.route, &mut self.found);
        found
            .lifetimes
            .land(commit, route.selection.landed[commit], &state.alive);
        for (measured, tip) in found.measured.iter_mut().zip(&self.tips) {
            if *tip == Some(commit) {
                let judge = route.judge(state.assessment.config(), measured.moment);
                *measured = compliance::measure(state, judge, measured.moment);
                found.has_components |= measured.share.components > 0;
            }
        }
        found.end = Some(state.clone());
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
            ..
        } = self.route;
        let same = known
            .iter()
            .find(|(_, state)| state.assessment.view.is_same(&view));
        let assessment = match (same, known) {
            (Some(_), [(_, only)]) => return Ok(only.clone()),
            (Some((_, same)), _) => same.assessment.clone(),
            (None, _) => Arc::new(self.engine.assess(view)),
        };
        assessment.findings();
        self.engine.check_complete()?;
        let is_inside = selection.is_inside[commit];
        self.found.has_components |= is_inside && assessment.agents().next().is_some();
        // A commit whose parents are missing would seem to add every file, so it is only a starting point.
        if selection.is_cut[commit] || known.len() < selection.parents[commit].len() {
            let alive = Arc::new(self.found.lifetimes.baseline(&assessment));
            return Ok(State { assessment, alive });
        }

        let parent = |(position, state): &(usize, State)| Parent {
            commit: Some(commits[*position].id),
            assessment: state.assessment.clone(),
        };
        let parents: Vec<Parent> = known.iter().map(parent).collect();
        let step = Step::new(&self.engine, &mut self.viewer, &assessment, &parents)?;
        let extent = if is_inside {
            Extent::BothWays
        } else {
            Extent::Rises
        };
        let outcome = step.judge(window.day(selection.dates[commit]), extent);
        self.engine.check_complete()?;

        let comparisons: Vec<Comparison> = parents
            .iter()
            .map(|parent| Comparison::new(&parent.assessment, &assessment))
            .collect();
        let alive = self.found.lifetimes.advance(&Advance {
            commit,
            is_on_main_line: selection.is_on_main_line[commit],
            child: &assessment,
            parents: comparisons
                .iter()
                .zip(known.iter().map(|(_, state)| &*state.alive))
                .collect(),
            gains: &outcome.gains,
        });
        self.record(commit, &assessment, &comparisons, outcome);
        Ok(State {
            assessment: assessment.clone(),
            alive: Arc::new(alive),
        })
    }

    /// Enters a commit in the ledgers.
    fn record<'c>(
        &mut self,
        commit: usize,
        child: &'c Assessment,
        comparisons: &[Comparison<'c>],
        outcome: Outcome,
    ) {
        let Route {
            commits,
            selection,
            current,
            ..
        } = self.route;
        let (found, event) = (&mut self.found, Event::from(&commits[commit]));
        let landed = selection.landed[commit];
        found
            .policy_changes
            .extend(ledger::policy_changes(child, comparisons, &event, landed));
        if !selection.is_inside[commit] {
            return;
        }
        found.permission_changes.extend(ledger::permission_changes(
            child,
            comparisons,
            &event,
            current,
        ));
        for change in check::folded(check::change_rows(&outcome.changes)) {
            if !current.exclude.matches(&change.path) {
                found.access_changes.push(AccessChange {
                    event: event.clone(),
                    change,
                });
            }
        }
        let mut errors = outcome.verdict.findings;
        errors.retain(|finding| finding.severity == Severity::Error);
        errors.iter_mut().for_each(|error| error.diff = None);
        if !errors.is_empty() {
            found.refused_commits.push(RefusedCommit {
                event,
                findings: errors,
            });
        }
    }
}

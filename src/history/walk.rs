//! Visits the window's commits, parents first, and puts the audit together.

use super::{
    Audit, Event, Lifetime, PermissionChange, PolicyChange, RefusedCommit, Summary, Window, ledger,
    lifetimes::{Alive, Lifetimes},
    months, percent, personas,
    selection::Selection,
};
use crate::{
    check::{self, Assessment, Engine, Options, Policy, Scope, ScopeCache, Step, View, Viewer},
    error::Result,
    harness::HARNESSES,
    model::{Config, Severity},
    rules,
    snapshot::{Commit, ReadError, Repository},
};
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, mpsc};

/// How many commits are listed ahead of the one being judged.
const LISTED_AHEAD: usize = 16;

pub struct Request<'a> {
    pub rev: Option<&'a str>,
    pub window: Window,
    pub options: &'a Options,
    /// Told how many commits are done, of how many.
    pub progress: &'a dyn Fn(usize, usize),
}

/// A commit's files, judged.
#[derive(Clone)]
struct State {
    assessment: Arc<Assessment>,
    alive: Arc<Alive>,
}

struct Walk<'a> {
    commits: &'a [Commit],
    selection: &'a Selection,
    window: &'a Window,
    current: &'a Config,
    engine: Engine,
    lifetimes: Lifetimes,
    /// Each is dropped when its last child has been visited.
    states: FxHashMap<usize, State>,
    permission_changes: Vec<PermissionChange>,
    policy_changes: Vec<PolicyChange>,
    refused_commits: Vec<RefusedCommit>,
    unread: Vec<(usize, String)>,
    has_agents: bool,
}

pub fn audit(repository: &Repository, request: &Request) -> Result<Audit> {
    let window = &request.window;
    let rev = request.rev.unwrap_or("HEAD");
    let commits = if request.rev.is_some() || repository.has_commits() {
        repository.commits(repository.commit_id(rev)?)?
    } else {
        Vec::new()
    };
    let selection = Selection::new(&commits, window, Timestamp::now());
    let tip = repository.at_tree(commits.last().map(|commit| commit.tree));
    let mut scopes = ScopeCache::new(request.options)?;
    let current = scopes.of(&tip).or_else(|_| scopes.of(&repository.at_tree(None)))?;
    if request.options.config.is_some() {
        current.validate()?;
    }
    // Dates at the epoch are a broken clock's, and would add hundreds of empty months.
    let first_date = selection.dates.iter().copied().filter(|date| date.as_second() > 86_400 * 366).min();
    let since = window.since.or(first_date).unwrap_or(window.until).min(window.until);
    let ends = months::month_ends(
        window,
        since
            .max(first_date.filter(|_| since.duration_until(window.until).as_hours() > 24 * 800).unwrap_or(since))
            .min(window.until),
    );
    // Where compliance is taken: just before the window, then at each month's end.
    let before = window.since.and_then(|since| Timestamp::from_second(since.as_second() - 1).ok());
    let moments: Vec<(Option<usize>, Timestamp)> = [(before.and_then(|before| selection.tip_at(before)), since)]
        .into_iter()
        .chain(ends.iter().map(|end| (selection.tip_at(*end), *end)))
        .collect();
    let last = moments.last().and_then(|(commit, _)| *commit);

    let boundary: FxHashSet<_> = repository.shallow_boundary().into_iter().collect();
    let is_cut = |commit: usize| boundary.contains(&commits[commit].id);
    let is_judged = |commit: usize| selection.is_inside[commit] && !is_cut(commit);
    let mut children_left = vec![0usize; commits.len()];
    (0..commits.len())
        .filter(|commit| is_judged(*commit))
        .flat_map(|commit| &selection.parents[commit])
        .for_each(|parent| children_left[*parent] += 1);
    let measured: FxHashSet<usize> = moments.iter().filter_map(|(commit, _)| *commit).collect();
    let needed: Vec<usize> = (0..commits.len())
        .filter(|commit| selection.is_inside[*commit] || children_left[*commit] > 0 || measured.contains(commit))
        .collect();

    let mut walk = Walk {
        commits: &commits,
        selection: &selection,
        window,
        current: &current.config,
        engine: Engine::default(),
        lifetimes: Lifetimes::default(),
        states: FxHashMap::default(),
        permission_changes: Vec::new(),
        policy_changes: Vec::new(),
        refused_commits: Vec::new(),
        unread: Vec::new(),
        has_agents: false,
    };
    let mut standings = vec![(0, 0); moments.len()];
    let (mut at_start, mut end_state) = (FxHashSet::default(), None);
    let mut viewer = Viewer::new(request.options)?;
    std::thread::scope(|threads| {
        let (sender, views) = mpsc::sync_channel(LISTED_AHEAD);
        let (needed, commits) = (&needed, &commits);
        threads.spawn(move || {
            needed
                .iter()
                .try_for_each(|commit| sender.send(viewer.view(&repository.at_tree(Some(commits[*commit].tree)))).ok())
        });
        for (done, (&commit, view)) in needed.iter().zip(views).enumerate() {
            (request.progress)(done, needed.len());
            let state = walk.visit(commit, view, is_judged(commit));
            for parent in selection.parents[commit].iter().filter(|_| is_judged(commit)) {
                children_left[*parent] -= 1;
                if children_left[*parent] == 0 {
                    walk.states.remove(parent);
                }
            }
            let Some(state) = state else { continue };
            for (standing, (_, moment)) in
                standings.iter_mut().zip(&moments).filter(|(_, (tip, _))| *tip == Some(commit))
            {
                *standing = months::compliance(&state.assessment, walk.policy(&state.assessment, *moment));
            }
            if moments[0].0 == Some(commit) || is_cut(commit) {
                at_start.extend(state.alive.lives());
            }
            end_state = if last == Some(commit) { Some(state.clone()) } else { end_state.take() };
            walk.states.extend((children_left[commit] > 0).then_some((commit, state)));
        }
    });

    let is_cut_short = (0..commits.len())
        .any(|commit| is_cut(commit) && (selection.is_inside[commit] || selection.dates[commit] > window.until));
    let notices = notices(&walk, is_cut_short, &current);
    let findings = walk.finish_lifetimes(&at_start, end_state.as_ref(), since);
    walk.note_expiries(end_state.as_ref());
    let personas = end_state
        .iter()
        .flat_map(|state| personas::reviews(repository, &state.assessment, &commits, &selection, window))
        .collect();
    let folder = repository.root().unwrap_or(&repository.common_dir);
    Ok(Audit {
        schema: 1,
        repository: folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        rev: rev.to_owned(),
        since,
        until: window.until,
        commits: selection.is_inside.iter().filter(|is_inside| **is_inside).count(),
        complete: !is_cut_short && walk.unread.is_empty(),
        notices,
        summary: summary(standings[0], standings[standings.len() - 1], &findings),
        months: months::months(window, &ends, &standings[1..], &findings),
        permissions: end_state.map(|state| check::permissions(&state.assessment)).unwrap_or_default(),
        permission_changes: walk.permission_changes,
        policy_changes: walk.policy_changes,
        refused_commits: walk.refused_commits,
        findings,
        personas,
    })
}

impl<'a> Walk<'a> {
    fn policy<'p>(&self, assessment: &'p Assessment, moment: Timestamp) -> Policy<'p>
    where
        'a: 'p,
    {
        Policy {
            config: &assessment.scope.config,
            current: self.current,
            governing: None,
            day: self.window.day(moment),
        }
    }

    /// `None` if neither the commit nor its first parent can be read.
    fn visit(&mut self, commit: usize, view: Result<View, ReadError>, is_judged: bool) -> Option<State> {
        let parents = &self.selection.parents[commit];
        let known: Vec<State> =
            parents.iter().filter(|_| is_judged).filter_map(|parent| self.states.get(parent).cloned()).collect();
        let assessed = view.map_err(|error| error.to_string()).and_then(|(snapshot, scope)| {
            let is_same = |state: &&State| {
                Arc::ptr_eq(&state.assessment.scope, &scope) && state.assessment.snapshot.has_same_files(&snapshot)
            };
            if let Some(same) = known.iter().find(is_same) {
                return Ok(same.assessment.clone());
            }
            let governing =
                Step::governing(&scope.config.core, known.iter().map(|state| &state.assessment.scope.config.core));
            let assessment = self.engine.assess(snapshot, &scope, governing, None);
            self.engine.take_missing().map_or(Ok(Arc::new(assessment)), |id| Err(ReadError::Missing(id).to_string()))
        });
        let assessment = match assessed {
            Ok(assessment) => assessment,
            Err(why) => {
                // What was parsed without the object must not be remembered.
                self.engine = Engine::default();
                self.unread.push((commit, why));
                return known.into_iter().next();
            }
        };
        if known.iter().all(|state| Arc::ptr_eq(&state.assessment, &assessment)) && known.len() == 1 {
            return known.into_iter().next();
        }
        self.has_agents |= assessment.agents().next().is_some();
        if !is_judged || known.len() < parents.len() {
            return Some(State { alive: Arc::new(self.lifetimes.baseline(&assessment)), assessment });
        }
        let event = Event::from(&self.commits[commit]);
        let step = Step::new(&assessment, known.iter().map(|state| &*state.assessment));
        let about_change = step.change_findings();
        self.permission_changes.extend(ledger::permission_changes(&step, &event, self.current));
        self.policy_changes.extend(ledger::policy_changes(&step, &event));
        let mut errors = step.verdict(&about_change, self.policy(&assessment, self.selection.dates[commit])).findings;
        errors.retain(|finding| finding.severity == Severity::Error);
        errors.iter_mut().for_each(|error| error.diff = None);
        if !errors.is_empty() {
            self.refused_commits.push(RefusedCommit { event, findings: errors });
        }
        let alive = self.lifetimes.advance(
            commit,
            &step,
            &known.iter().map(|state| &*state.alive).collect::<Vec<_>>(),
            &about_change,
        );
        Some(State { alive: Arc::new(alive), assessment: assessment.clone() })
    }

    fn finish_lifetimes(&self, at_start: &FxHashSet<usize>, end: Option<&State>, since: Timestamp) -> Vec<Lifetime> {
        let open: FxHashSet<usize> = end.iter().flat_map(|state| state.alive.lives()).collect();
        let config = end.map_or(self.current, |state| &state.assessment.scope.config);
        let policy = Policy { config, current: self.current, governing: None, day: self.window.day(self.window.until) };
        let event = |commit: usize| Event::from(&self.commits[commit]);
        let lives = self.lifetimes.lives.iter().enumerate().filter_map(|(index, life)| {
            let fixed = life.ended.filter(|_| !open.contains(&index)).map(event);
            // What an old branch started with may have been mended long before the window.
            let is_of_window =
                open.contains(&index) || life.introduced.is_some() || fixed.is_some() && at_start.contains(&index);
            let finding = policy
                .regardless_of_exceptions(&life.finding)
                .filter(|_| is_of_window && (!life.is_repeat || open.contains(&index)))?;
            let introduced = life.introduced.map(event);
            let (from, to) = (
                introduced.as_ref().map_or(since, |event| event.date),
                fixed.as_ref().map_or(self.window.until, |event| event.date),
            );
            Some(Lifetime {
                days_open: (from.duration_until(to).as_hours() / 24).max(0),
                drift: rules::is_drift(finding.rule),
                accepted: policy.exception(&finding).map(|accepted| accepted.reason.clone()),
                finding,
                introduced,
                fixed,
            })
        });
        lives.collect()
    }

    /// An exception ends with no commit.
    fn note_expiries(&mut self, end: Option<&State>) {
        for accepted in end.iter().flat_map(|state| &state.assessment.scope.config.accepted) {
            let Some(day) = accepted.until.filter(|day| self.window.holds(self.window.end_of(*day))) else { continue };
            let recorded = self
                .policy_changes
                .iter()
                .rfind(|change| change.kind == "exception-added" && change.description.contains(&accepted.fingerprint));
            let description =
                format!("the exception for {} expired on {day}: {}", accepted.fingerprint, accepted.reason);
            let (event, effective) = (recorded.and_then(|change| change.event.clone()), self.window.end_of(day));
            let place = self
                .policy_changes
                .iter()
                .rposition(|change| change.effective <= effective)
                .map_or(0, |earlier| earlier + 1);
            self.policy_changes
                .insert(place, PolicyChange { event, effective, kind: "exception-expired", description });
        }
    }
}

fn notices(walk: &Walk, is_cut_short: bool, current: &Scope) -> Vec<String> {
    let mut notices = Vec::new();
    if is_cut_short {
        notices.push("This is a shallow clone, so part of the window is missing. Run `git fetch --unshallow`, or in CI check out with `fetch-depth: 0`.".to_owned());
    }
    if let Some((commit, why)) = walk.unread.first() {
        let (count, id) = (walk.unread.len(), walk.commits[*commit].id.to_string());
        notices.push(format!(
            "{count} of the commits could not be read (at {}, {why}), and their changes are credited to later ones. Run `git fetch --refetch --no-filter`.",
            &id[..9]
        ));
    }
    if let Err(error) = current.validate() {
        notices.push(format!("The configuration has a fault, and only its valid part was used: {error}."));
    }
    if walk.commits.is_empty() {
        notices.push("The repository has no commits yet.".to_owned());
    } else if !walk.has_agents && walk.unread.is_empty() {
        let places = HARNESSES
            .iter()
            .map(|harness| harness.output_path("*"))
            .map(|path| path.split("/*").next().unwrap_or_default().to_owned());
        notices.push(format!(
            "No agents were found in .personas, {}, or AIOX's folders. Name other places with `--agents HARNESS=GLOB`, as in `--agents 'claude_code=plugins/*/agents/*.md'`.",
            places.collect::<Vec<_>>().join(", ")
        ));
    }
    notices
}

fn summary(
    (agents_before, compliant_before): (usize, usize),
    (agents, compliant): (usize, usize),
    findings: &[Lifetime],
) -> Summary {
    let open = |severity: Severity, is_about_change: bool| {
        let standing = findings
            .iter()
            .filter(|lifetime| lifetime.fixed.is_none() && lifetime.accepted.is_none())
            .map(|lifetime| &lifetime.finding);
        standing
            .filter(|finding| finding.severity == severity && rules::is_about_change(finding.rule) == is_about_change)
            .count()
    };
    let counted = || findings.iter().filter(|lifetime| lifetime.finding.severity != Severity::Note);
    Summary {
        agents,
        compliant,
        compliant_percent: percent(compliant, agents),
        agents_before,
        compliant_before,
        compliant_percent_before: percent(compliant_before, agents_before),
        errors: open(Severity::Error, false),
        warnings: open(Severity::Warning, false),
        notes: open(Severity::Note, false),
        gains: open(Severity::Error, true),
        introduced: counted().filter(|lifetime| lifetime.introduced.is_some()).count(),
        fixed: counted().filter(|lifetime| lifetime.fixed.is_some()).count(),
    }
}

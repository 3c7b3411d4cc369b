//! What is new: the findings of a snapshot less those of its parents, and the changes between them.
//! The hook, `check --base` and the audit all come here.

use super::{
    access_changes::{AccessChange, Extent, Sides},
    assessment::{Assessment, distinguish},
    comparison::Comparison,
    engine::Engine,
    gains::{Gain, Gained, gains},
    inheritance::Inheritance,
    judge::Judge,
    load::Findings,
    loosening::{Difference, differences},
    project_config,
    unit::Holder,
    verdict::Verdict,
    view::{View, Viewer},
};
use crate::{
    model::{Capabilities, Config, Core, Finding, Severity},
    rules::{self, CoreChange, PolicyChange, Site, Subject},
    snapshot::{Oid, ReadError},
};
use jiff::civil::Date;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

pub struct Parent {
    /// Needed only in a merge.
    pub commit: Option<Oid>,
    pub assessment: Arc<Assessment>,
}

/// A snapshot and its parents, each assessed by the stricter of their configurations.
pub struct Step {
    child: Arc<Assessment>,
    parents: Vec<Arc<Assessment>>,
    /// Each merge base, with the two parents whose it is.
    bases: Vec<([usize; 2], Assessment)>,
}

/// What a step comes to.
pub struct Outcome<'a> {
    pub verdict: Verdict,
    pub gains: Vec<Gain>,
    pub changes: Vec<AccessChange<'a>>,
}

/// The locked core that a change to `own` must answer to. A merge answers to none if one of its
/// parents already had its core.
fn governing<'c>(own: &Core, parents: &[&'c Config]) -> Option<&'c Core> {
    let cores = || parents.iter().map(|config| &config.core);
    let is_same = |core: &Core| {
        own.loosened_from(core).is_empty() && core.reason == own.reason && !own.reason.is_empty()
    };
    let is_taken_over = parents.len() > 1 && cores().any(is_same);
    cores()
        .filter(|core| core.locked && !is_taken_over)
        .max_by_key(|core| !own.loosened_from(core).is_empty())
}

impl Step {
    pub fn new(
        engine: &Engine,
        viewer: &mut Viewer,
        child: &Arc<Assessment>,
        parents: &[Parent],
    ) -> Result<Self, ReadError> {
        let earlier: Vec<&Config> = parents
            .iter()
            .map(|parent| parent.assessment.config())
            .collect();
        let sides = [&[child.config()], &earlier[..]].concat();
        let assessed = |own: &Arc<Assessment>, view: View| {
            if view.is_same(&own.view) {
                own.clone()
            } else {
                Arc::new(engine.assess(view))
            }
        };
        let mut view = viewer.beside(&child.view, &sides)?;
        if let Some(core) = governing(&child.config().core, &earlier) {
            view.terms.ceiling = view.terms.ceiling & core.ceiling();
        }
        let mut step = Self {
            child: assessed(child, view),
            parents: Vec::new(),
            bases: Vec::new(),
        };
        for parent in parents {
            step.parents.push(assessed(
                &parent.assessment,
                viewer.beside(&parent.assessment.view, &sides)?,
            ));
        }
        // Who made a rise only matters if there is one.
        if parents.len() < 2
            || !step
                .parents
                .iter()
                .any(|parent| rises_over(parent, &step.child))
        {
            return Ok(step);
        }
        for pair in
            (0..parents.len()).flat_map(|second| (0..second).map(move |first| [first, second]))
        {
            let [Some(one), Some(other)] = pair.map(|index| parents[index].commit) else {
                continue;
            };
            for base in viewer
                .repository
                .merge_bases_of(one, other)
                .map_err(|error| ReadError::Failed(error.message))?
            {
                let view = viewer.view(base.revision)?;
                step.bases
                    .push((pair, engine.assess(viewer.beside(&view, &sides)?)));
            }
        }
        Ok(step)
    }

    /// From one overlay of a work tree to another, which share their configuration.
    pub(super) fn between(parent: &Arc<Assessment>, child: &Arc<Assessment>) -> Self {
        Self {
            child: child.clone(),
            parents: vec![parent.clone()],
            bases: Vec::new(),
        }
    }

    /// Each role or agent that gains a capability, whatever the policy says of that.
    pub(super) fn capabilities_gained(&self) -> Vec<(Holder<'_>, Capabilities)> {
        let sides = self.sides();
        let holders = sides.changed_holders().into_iter();
        holders
            .map(|holder| (holder, sides.gained(&holder)))
            .filter(|(_, gained)| !gained.is_empty())
            .collect()
    }

    pub fn config(&self) -> &Config {
        self.child.config()
    }

    fn sides(&self) -> Sides<'_> {
        Sides {
            child: &self.child,
            parents: self
                .parents
                .iter()
                .map(|parent| Comparison::new(parent, &self.child))
                .collect(),
            bases: self
                .bases
                .iter()
                .map(|(pair, base)| (*pair, Comparison::new(base, &self.child)))
                .collect(),
        }
    }

    /// Every change of access, but none in an excluded file.
    pub fn changes(&self) -> Vec<AccessChange<'_>> {
        let mut changes = self.sides().changes(Extent::WithWholeAgents);
        changes.retain(|change| change.holder.is_none_or(|holder| !holder.unit.is_excluded));
        changes
    }

    /// Exceptions must hold on `day`.
    pub fn judge(&self, day: Date, extent: Extent) -> Outcome<'_> {
        let sides = self.sides();
        let configs: Vec<&Config> = self.parents.iter().map(|parent| parent.config()).collect();
        let own = Judge {
            governing: governing(&self.child.config().core, &configs),
            day,
            ..Judge::of(self.child.config())
        };
        let judge = |finding: &Finding| own.beside(&configs, finding);

        let mut new: Vec<Finding> = new_findings(&sides)
            .iter()
            .filter_map(|finding| judge(finding))
            .collect();
        let changes = sides.changes(extent);
        let mut gains = gains(&sides, &changes);
        gains.retain(|gain| !new.iter().any(|finding| explains(finding, gain)));
        gains.extend(self.weakened_core(own.governing, &sides));
        let touched = || sides.parents.first().and_then(Comparison::touched);
        gains.extend(project_config::loosenings(
            &self.child,
            &self.parents,
            touched,
        ));
        let mut gains = told_apart(gains);
        new.extend(gains.iter().filter_map(|gain| judge(&gain.finding)));
        let loosenings = self.loosenings(&configs, &new);
        new.extend(loosenings.iter().filter_map(|gain| judge(&gain.finding)));
        gains.extend(loosenings);

        let (mut reported, mut accepted) = (Vec::new(), Vec::new());
        for mut finding in new {
            match own.exception(&finding) {
                None => reported.push(finding),
                // An exception from an earlier change does not let the same thing back in unseen.
                Some(exception)
                    if configs.iter().any(|config| config.accepted.has(exception))
                        && is_named_again(&finding) =>
                {
                    finding.message += &format!(" (accepted earlier: {})", exception.reason);
                    (finding.severity, finding.can_accept) =
                        (finding.severity.max(Severity::Warning), false);
                    reported.push(finding);
                }
                Some(_) => accepted.push(finding),
            }
        }
        let verdict = Verdict {
            accepted,
            snapshot: self.child.snapshot().clone(),
            ..Verdict::new(reported, self.child.agents().count())
        };
        Outcome {
            verdict,
            gains,
            changes,
        }
    }

    fn weakened_core(&self, governing: Option<&Core>, sides: &Sides) -> Vec<Gain> {
        let file = self.child.config_file();
        let Some(before) =
            governing.filter(|before| !file.config.core.loosened_from(before).is_empty())
        else {
            return Vec::new();
        };
        let touched = sides.parents.first().and_then(Comparison::touched);
        let change = CoreChange {
            site: Site::file(&file.path, &file.text),
            before,
            after: &file.config.core,
            touched,
        };
        Gain::each(&Subject::CoreChange(&change), |_| Gained::Core).collect()
    }

    /// Each way in which the policy is looser than every parent's, with the findings that it hides.
    fn loosenings(&self, parents: &[&Config], new: &[Finding]) -> Vec<Gain> {
        let file = self.child.config_file();
        if self
            .parents
            .iter()
            .any(|parent| Arc::ptr_eq(parent.config_file(), file))
        {
            return Vec::new();
        }
        let mut each = parents
            .iter()
            .map(|parent| differences(parent, &file.config));
        let mut looser: Vec<Difference> = each
            .next()
            .unwrap_or_default()
            .into_iter()
            .filter(Difference::loosens)
            .collect();
        for other in each {
            let other: FxHashSet<String> = other.iter().map(Difference::to_string).collect();
            looser.retain(|difference| other.contains(&difference.to_string()));
        }
        if looser.is_empty() {
            return Vec::new();
        }
        let mut seen = FxHashSet::default();
        let all = new
            .iter()
            .chain(self.child.findings().iter().map(|finding| &**finding));
        let known: Vec<&Finding> = all
            .filter(|finding| !Judge::of(&file.config).protects(finding.rule))
            .filter(|finding| seen.insert(&finding.fingerprint))
            .collect();
        let by_fingerprint: FxHashMap<&str, &Finding> = known
            .iter()
            .map(|finding| (&*finding.fingerprint, *finding))
            .collect();
        let mut all = Vec::new();
        for difference in looser {
            let (hidden, span) = match &difference {
                Difference::ExceptionAdded(entry) => (
                    Vec::from_iter(by_fingerprint.get(&*entry.fingerprint).copied()),
                    entry.span.clone(),
                ),
                other => (
                    other.hidden(known.iter().copied()),
                    file.text
                        .find(other.keyword())
                        .map_or(0..0, |at| at..at + other.keyword().len()),
                ),
            };
            let change = PolicyChange {
                site: Site::file(&file.path, &file.text),
                span,
                words: difference.to_string(),
                hidden,
            };
            all.extend(Gain::each(&Subject::PolicyChange(&change), |_| {
                Gained::Policy(difference.clone())
            }));
        }
        all
    }
}

fn rises_over(parent: &Assessment, child: &Assessment) -> bool {
    let sides = Sides {
        child,
        parents: vec![Comparison::new(parent, child)],
        bases: Vec::new(),
    };
    sides
        .changed_holders()
        .iter()
        .any(|holder| !sides.gained(holder).is_empty())
        || !sides.changes(Extent::Rises).is_empty()
        || new_findings(&sides)
            .iter()
            .any(|finding| states_a_rise(finding))
}

/// Whether the finding is itself a rise, also where the assumptions leave every answer as it was.
fn states_a_rise(finding: &Finding) -> bool {
    finding.rule == "approval-bypass"
}

fn is_named_again(finding: &Finding) -> bool {
    rules::is_about_change(finding.rule) || finding.severity == Severity::Error
}

/// Whether a new error already names the cause of a gain.
fn explains(finding: &Finding, gain: &Gain) -> bool {
    let is_weighty = finding.severity == Severity::Error
        || finding.rule == "approval-bypass" && gain.finding.severity != Severity::Error;
    if !is_weighty || finding.path != gain.finding.path {
        return false;
    }
    let is_capability = matches!(gain.what, Gained::Capability(_));
    match finding.rule {
        "approval-bypass" | "remote-code" => {
            !is_capability
                && gain.cause.is_some_and(|[start, end]| {
                    start <= (finding.end_line, finding.end_column)
                        && (finding.line, finding.column) <= end
                })
        }
        rule if rules::is_drift(rule) => finding.agent == gain.finding.agent,
        _ => finding.loses_file && !is_capability,
    }
}

fn told_apart(gains: Vec<Gain>) -> Vec<Gain> {
    let findings = distinguish(gains.iter().map(|gain| gain.finding.clone()).collect());
    gains
        .into_iter()
        .zip(findings)
        .map(|(gain, finding)| Gain { finding, ..gain })
        .collect()
}

/// The child's findings that no parent has.
fn new_findings(sides: &Sides) -> Findings {
    let child = sides.child;
    let mut names: FxHashSet<&str> = sides.parents.iter().flat_map(Comparison::names).collect();
    for (one, other) in sides
        .parents
        .iter()
        .flat_map(|comparison| [(child, comparison.parent), (comparison.parent, child)])
    {
        let kept: FxHashSet<_> = other
            .orphans
            .iter()
            .map(|(_, job)| Arc::as_ptr(job))
            .collect();
        names.extend(
            one.orphans
                .iter()
                .filter(|(_, job)| !kept.contains(&Arc::as_ptr(job)))
                .map(|(slug, _)| slug.as_str()),
        );
    }
    let is_wanted = |name: &str| sides.parents.is_empty() || names.contains(name);
    let all = child.findings_of(is_wanted);
    let earlier = sides.parents.iter().map(|comparison| {
        let old = comparison.parent.findings_of(is_wanted);
        (
            Inheritance::new(comparison, child, &old, &all).inherited,
            old,
        )
    });
    let earlier: Vec<(Vec<Option<usize>>, Findings)> = earlier.collect();

    // Repeats of an offence are numbered in path order, so a newcomer can take an old finding's
    // fingerprint, and with it an exception. It gets the one that the old finding moved on to.
    let mut moved: FxHashMap<&String, &String> = FxHashMap::default();
    for (inherited, old) in earlier.iter().take(1) {
        let pairs = inherited
            .iter()
            .zip(&all)
            .filter_map(|(index, now)| Some((&old[(*index)?].fingerprint, &now.fingerprint)));
        moved.extend(pairs.filter(|(old, now)| old != now));
    }
    let renumbered = |finding: &Arc<Finding>| {
        let chain =
            std::iter::successors(moved.get(&finding.fingerprint), |next| moved.get(**next));
        match chain.take(moved.len()).last() {
            Some(free) => Arc::new(Finding {
                fingerprint: (*free).clone(),
                ..Finding::clone(finding)
            }),
            None => finding.clone(),
        }
    };
    let lacks = |parent: usize, index: usize| earlier[parent].0[index].is_none();
    let mut is_new: Vec<bool> = (0..all.len())
        .map(|index| (0..earlier.len()).all(|parent| lacks(parent, index)))
        .collect();
    // A merge must not bring back a rise that one side has taken away since the merge base.
    for (pair, base) in &sides.bases {
        let old = base.parent.findings_of(is_wanted);
        let in_base = Inheritance::new(base, child, &old, &all).inherited;
        for (index, finding) in all.iter().enumerate() {
            let was_taken_away =
                in_base[index].is_some() && pair.iter().any(|parent| lacks(*parent, index));
            is_new[index] |= was_taken_away && states_a_rise(finding);
        }
    }
    (0..all.len())
        .filter(|index| is_new[*index])
        .map(|index| renumbered(&all[index]))
        .collect()
}

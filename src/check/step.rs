//! What is new: the findings of a snapshot less those of its parents, and the changes between them.
//! The hook, `check --base` and the audit all come here.

use super::{
    access_changes::{AccessChange, Extent, Sides},
    assessment::Assessment,
    comparison::Comparison,
    engine::Engine,
    gains::{Gain, Gained, gains, governing, loosenings, told_apart, weakened_core},
    judge::Judge,
    new_findings::{new_findings, states_a_rise},
    project_config,
    unit::Holder,
    verdict::Verdict,
    view::Viewer,
};
use crate::{
    model::{Capabilities, Config, Finding, Severity},
    rules,
    snapshot::{Oid, ReadError},
};
use jiff::civil::Date;
use rustc_hash::FxHashSet;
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
    /// Where a broken settings file changed, the same step with each such file taken for what it states.
    as_stated: Option<Box<Step>>,
}

/// What a step comes to.
pub struct Outcome<'a> {
    pub verdict: Verdict,
    pub gains: Vec<Gain>,
    pub changes: Vec<AccessChange<'a>>,
}

impl Step {
    pub fn new(
        engine: &Engine,
        viewer: &mut Viewer,
        child: &Arc<Assessment>,
        parents: &[Parent],
    ) -> Result<Self, ReadError> {
        let mut step = Self::assessed(engine, viewer, child, parents, false)?;
        let broken = step.child.resolutions.broken_files();
        if step
            .parents
            .iter()
            .any(|parent| parent.resolutions.broken_files() != broken)
        {
            step.as_stated = Some(Self::assessed(engine, viewer, child, parents, true)?.into());
        }
        Ok(step)
    }

    fn assessed(
        engine: &Engine,
        viewer: &mut Viewer,
        child: &Arc<Assessment>,
        parents: &[Parent],
        is_as_stated: bool,
    ) -> Result<Self, ReadError> {
        let earlier: Vec<&Config> = parents.iter().map(|it| it.assessment.config()).collect();
        let sides = [&[child.config()], &earlier[..]].concat();
        let mut assess = |own: &Arc<Assessment>, ceiling: Capabilities| {
            let mut view = viewer.beside(&own.view, &sides)?;
            view.terms.ceiling = view.terms.ceiling & ceiling;
            view.terms.is_as_stated = is_as_stated;
            let is_same = view.is_same(&own.view);
            Ok::<_, ReadError>(if is_same {
                own.clone()
            } else {
                engine.assess(view).into()
            })
        };
        let core = governing(&child.config().core, &earlier);
        let mut step = Self {
            child: assess(child, core.map_or(Capabilities::ALL, |core| core.ceiling()))?,
            parents: Vec::new(),
            bases: Vec::new(),
            as_stated: None,
        };
        for parent in parents {
            step.parents
                .push(assess(&parent.assessment, Capabilities::ALL)?);
        }

        // Who made a rise only matters if there is one.
        let has_rise = |parent: &Arc<Assessment>| Self::between(parent, &step.child).has_rise();
        if parents.len() < 2 || !step.parents.iter().any(has_rise) {
            return Ok(step);
        }
        let pairs =
            (0..parents.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        for pair in pairs {
            let [Some(one), Some(other)] = pair.map(|index| parents[index].commit) else {
                continue;
            };
            let bases = viewer.repository.merge_bases_of(one, other);
            for base in bases.map_err(|error| ReadError::Failed(error.message))? {
                let view = viewer.view(base.revision)?;
                let mut view = viewer.beside(&view, &sides)?;
                view.terms.is_as_stated = is_as_stated;
                step.bases.push((pair, engine.assess(view)));
            }
        }
        Ok(step)
    }

    /// Between two snapshots that are already judged alike, such as two overlays of a work tree.
    pub(super) fn between(parent: &Arc<Assessment>, child: &Arc<Assessment>) -> Self {
        Self {
            child: child.clone(),
            parents: vec![parent.clone()],
            bases: Vec::new(),
            as_stated: None,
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
        self.asked_about(changes)
    }

    /// A change belongs to the line that caused it, and to the agent that it reaches.
    fn asked_about<'a>(&self, mut changes: Vec<AccessChange<'a>>) -> Vec<AccessChange<'a>> {
        let paths = &self.config().paths;
        changes.retain(
            |AccessChange {
                 actor,
                 holder,
                 change,
                 ..
             }| {
                paths.cover(&actor.project)
                    || change
                        .now
                        .iter()
                        .chain(&change.was)
                        .any(|line| paths.cover(line.path()))
                    || holder.is_some_and(|holder| {
                        paths.cover_either(holder.path, Some(&holder.agent().path))
                    })
            },
        );
        changes
    }

    fn has_rise(&self) -> bool {
        let sides = self.sides();
        !self.capabilities_gained().is_empty()
            || !sides.changes(Extent::Rises).is_empty()
            || new_findings(&sides).iter().any(|it| states_a_rise(it))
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
        let judge = |finding: &Arc<Finding>| own.beside(&configs, finding);
        let mut new: Vec<Finding> = new_findings(&sides).iter().filter_map(judge).collect();

        let changes = sides.changes(extent);
        let mut gains = self.gains_of_access(&sides, &changes, &new);
        gains.extend(weakened_core(&sides, own.governing));
        let touched = || sides.parents.first().and_then(Comparison::touched);
        gains.extend(project_config::loosenings(
            &self.child,
            &self.parents,
            touched,
        ));
        let mut gains = told_apart(gains);
        new.extend(gains.iter().filter_map(|gain| judge(&gain.finding)));

        // These come last, since they name the findings that they hide.
        let loosenings = loosenings(&sides, &new);
        new.extend(loosenings.iter().filter_map(|gain| judge(&gain.finding)));
        gains.extend(loosenings);
        Outcome {
            verdict: self.verdict(new, own),
            gains,
            changes: self.asked_about(changes),
        }
    }

    /// Less those whose cause one of the `new` findings already names.
    fn gains_of_access(
        &self,
        sides: &Sides,
        changes: &[AccessChange],
        new: &[Finding],
    ) -> Vec<Gain> {
        // Against a broken file, all that the mended one grants would seem new.
        let is_mended =
            self.as_stated.is_some() && self.child.resolutions.broken_files().is_empty();
        let mut all = if is_mended {
            Vec::new()
        } else {
            gains(sides, changes)
        };
        all.retain(|gain| !new.iter().any(|finding| gain.is_explained_by(finding)));
        let Some(stated) = &self.as_stated else {
            return all;
        };
        // What a broken file states takes effect when it is mended, and nothing would show it then.
        let sides = stated.sides();
        let named: FxHashSet<String> = all
            .iter()
            .map(|gain| gain.finding.fingerprint.clone())
            .collect();
        for gain in gains(&sides, &sides.changes(Extent::Rises)) {
            let is_doubt = matches!(gain.what, Gained::Other);
            let mut causes = new.iter().filter(|finding| is_doubt || !finding.loses_file);
            if !named.contains(&gain.finding.fingerprint)
                && !causes.any(|it| gain.is_explained_by(it))
            {
                all.push(gain);
            }
        }
        all
    }

    /// Sorts the new findings into those to report and those that an exception covers.
    fn verdict(&self, new: Vec<Finding>, judge: Judge) -> Verdict {
        let (mut reported, mut accepted) = (Vec::new(), Vec::new());
        for mut finding in new {
            let Some(exception) = judge.exception(&finding) else {
                reported.push(finding);
                continue;
            };
            // An exception from an earlier change does not let the same thing back in unseen.
            let is_earlier = self
                .parents
                .iter()
                .any(|it| it.config().accepted.has(exception));
            let is_weighty =
                rules::is_about_change(finding.rule) || finding.severity == Severity::Error;
            if is_earlier && is_weighty {
                finding.message += &format!(" (accepted earlier: {})", exception.reason);
                finding.severity = finding.severity.max(Severity::Warning);
                finding.can_accept = false;
                reported.push(finding);
            } else {
                accepted.push(finding);
            }
        }
        Verdict {
            accepted,
            snapshot: self.child.snapshot().clone(),
            ..Verdict::new(reported, self.child.agents().count())
        }
    }
}

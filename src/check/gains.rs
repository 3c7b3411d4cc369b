//! The findings about a change itself: what it lets an actor do that the actor could not.

use super::{
    access_changes::{AccessChange, Sides},
    actor::Actor,
    comparison::Comparison,
    load::findings,
    loosening::Difference,
    unit::{Holder, UnitId},
};
use crate::{
    access::{Action, Answer, Changed, Direction, Gap, Request},
    document::{Quote, Source, Span, Text},
    model::{Capabilities, Capability, Finding, project_of_role, sha256_of_parts},
    rules::{Gainer, Kind, Site, Subject, Widening},
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// A finding about a change, with what it takes to tell later whether it still stands.
#[derive(Clone)]
pub struct Gain {
    pub finding: Arc<Finding>,
    pub what: Gained,
    /// Where the line that brought it about starts and ends, as lines and columns.
    pub(super) cause: Option<[(usize, usize); 2]>,
}

#[derive(Clone)]
pub enum Gained {
    Capability(Capability),
    Answer(Actor, Request, Answer),
    Confinement(Actor, Gap),
    Policy(Difference),
    Core,
    /// Nothing later can show that it is gone, unless its agent is.
    Other,
}

impl Gain {
    pub(super) fn each(
        subject: &Subject,
        what: impl Fn(&Finding) -> Gained,
    ) -> impl Iterator<Item = Self> {
        findings(subject).into_iter().map(move |finding| Self {
            what: what(&finding),
            finding: of_its_project(finding),
            cause: None,
        })
    }
}

/// Names belong to their project, so an exception for one project's role covers no namesake.
fn of_its_project(mut finding: Arc<Finding>) -> Arc<Finding> {
    let project = project_of_role(&finding.owner);
    if !project.is_empty() {
        let digest = sha256_of_parts([&*finding.fingerprint, project]);
        Arc::make_mut(&mut finding).fingerprint = digest[..12].to_owned();
    }
    finding
}

/// A line that caused a change, and whether it is in the earlier snapshot.
type Cause = (Arc<str>, Span, bool);

fn cause(change: &AccessChange) -> Option<Cause> {
    let key = |quote: &Quote, is_earlier: bool| {
        (quote.source.path.clone(), quote.span.clone(), is_earlier)
    };
    let (was, now) = (change.change.was.as_ref(), change.change.now.as_ref());
    now.map(|now| key(now, false))
        .or(was.map(|was| key(was, true)))
}

/// Whether a rise stands on a role: it comes from an output that `sync` wrote.
fn is_of_role(change: &AccessChange) -> bool {
    let is_in_output =
        |holder: Holder| cause(change).is_none_or(|(path, ..)| *path == *holder.path);
    change
        .holder
        .is_some_and(|holder| holder.is_generated() && is_in_output(holder))
}

/// What an agent has beyond the one whose name it takes by being renamed.
fn over_namesakes<'a>(sides: &Sides<'a>, holder: &Holder<'a>) -> Capabilities {
    let over = |comparison: &Comparison<'a>| {
        comparison
            .earlier(holder)?
            .filter(|before| before.name != holder.name)?;
        let mut namesakes = comparison.parent.holders_named(
            holder.harness()?,
            &holder.agent().project,
            holder.name,
        );
        Some(holder.stated() - namesakes.next()?.stated())
    };
    let over_each = sides
        .parents
        .iter()
        .map(|comparison| over(comparison).unwrap_or_default());
    over_each.reduce(|all, each| all & each).unwrap_or_default()
}

/// The settings file to blame for a change that no line explains, as when a default gives way.
fn edited_settings<'a>(sides: &Sides<'a>, change: &AccessChange) -> Option<&'a Source> {
    let parent = sides.parents.first()?.parent;
    let is_edited =
        |path: &str| parent.snapshot().files.get(path) != sides.child.snapshot().files.get(path);
    if cause(change).is_some() || change.holder.is_some_and(|holder| is_edited(holder.path)) {
        return None;
    }
    let Actor {
        harness, project, ..
    } = &change.actor;
    let resolutions = [sides.child, parent]
        .into_iter()
        .filter_map(|side| side.resolutions.get(harness, project));
    let mut sources = resolutions
        .flat_map(|it| &it.settings)
        .map(|settings| &*settings.source);
    sources.find(|source| is_edited(&source.path))
}

/// For each holder the capabilities that it gained; a role's outputs count towards the role.
fn capabilities<'a>(sides: &Sides<'a>) -> Vec<(Holder<'a>, Capabilities)> {
    let holders = sides.changed_holders();
    let mut of_outputs: FxHashMap<UnitId, Capabilities> = FxHashMap::default();
    for output in holders.iter().filter(|holder| holder.is_generated()) {
        let earlier = || {
            sides
                .parents
                .iter()
                .filter_map(|comparison| sides.predecessor(comparison, output))
        };
        let counted = if earlier().any(|before| before.is_definition()) {
            // It takes a hand-written agent's place.
            Capabilities::ALL
        } else if earlier().any(|before| !Arc::ptr_eq(&before.unit.examined, &output.unit.examined))
        {
            // What a harness can't withhold beside it is no further gain.
            output.agent().capabilities()
        } else {
            Capabilities::NONE
        };
        let so_far = of_outputs.entry(output.identity().0).or_default();
        *so_far = *so_far | (sides.gained(output) & counted);
    }
    let gained = holders
        .into_iter()
        .filter(|holder| !holder.is_generated())
        .map(|holder| {
            let through_outputs = of_outputs
                .get(&holder.identity().0)
                .filter(|_| holder.is_definition());
            (
                holder,
                sides.gained(&holder)
                    | over_namesakes(sides, &holder)
                    | through_outputs.copied().unwrap_or_default(),
            )
        });
    gained.filter(|(_, gained)| !gained.is_empty()).collect()
}

/// One finding for each capability gained, and one for each other cause, however many actors it reaches.
pub fn gains(sides: &Sides, changes: &[AccessChange]) -> Vec<Gain> {
    let gained = capabilities(sides);
    let by_unit: FxHashMap<(UnitId, &str), Capabilities> = gained
        .iter()
        .map(|(holder, gained)| ((holder.identity().0, holder.path), *gained))
        .collect();
    let is_gain = |change: &AccessChange| {
        let (Some(holder), Some(capability)) = (
            change.holder,
            change.change.action().and_then(Capability::of),
        ) else {
            return false;
        };
        let file = if holder.is_generated() {
            &holder.agent().path
        } else {
            holder.path
        };
        by_unit
            .get(&(holder.identity().0, file))
            .is_some_and(|gained| gained.has(capability))
    };
    let rises = changes
        .iter()
        .filter(|it| it.change.direction != Direction::Narrower && !it.is_whole_agent);
    let (explained, mut rest): (Vec<&AccessChange>, Vec<&AccessChange>) =
        rises.partition(|change| is_gain(change));

    let mut all = Vec::new();
    for (holder, capabilities) in gained {
        let own = explained.iter().filter(|change| {
            change
                .holder
                .is_some_and(|its| std::ptr::eq(its.unit, holder.unit))
        });
        let examples: Vec<&Request> = own.filter_map(|change| change.change.example()).collect();
        let subject = Subject::Gain(&Gainer {
            agent: holder.agent(),
            output: holder
                .reading
                .filter(|_| !holder.is_definition() || !holder.is_readable()),
            gained: capabilities,
            examples,
        });
        all.extend(Gain::each(&subject, |finding| {
            finding.capability.map_or(Gained::Other, Gained::Capability)
        }));
    }
    all.extend(declarations(sides));

    // A line that is still there may widen one action and gain another. One that went is one cause,
    // and so is one that `sync` wrote.
    let reach = |change: &AccessChange| {
        let cause = cause(change)?;
        let is_gone = cause.2;
        Some((
            change
                .change
                .action()
                .filter(|_| !is_gone && !is_of_role(change)),
            cause,
        ))
    };
    let covered: FxHashSet<_> = explained
        .iter()
        .filter_map(|change| reach(change))
        .collect();
    rest.retain(|change| {
        reach(change).is_none_or(|it| !covered.contains(&it)) && !is_unenforced(change)
    });
    rest.sort_by_key(|it| {
        (
            it.is_borrowed,
            !it.change.weakens_guard,
            it.change.direction,
            cause(it).is_none(),
        )
    });
    let mut of_files = FxHashSet::default();
    let (mut causes, mut of_roles, mut reported) = (
        FxHashSet::default(),
        FxHashSet::default(),
        FxHashSet::default(),
    );
    reported.extend(by_unit.keys().map(|(unit, _)| *unit));
    for change in rest {
        let unit = change.holder.map(|holder| holder.identity().0);
        // What no line explains is news once for each file and action, and a doubt once for each file.
        let kind =
            Some(change.change.action()).filter(|_| change.change.direction == Direction::Wider);
        let line = change.change.now.as_ref().or(change.change.was.as_ref());
        let file = line
            .map(Quote::path)
            .or(edited_settings(sides, change).map(|source| &*source.path));
        let is_first_in_file = file.is_none_or(|file| of_files.insert((file, kind)));
        let is_first = match (unit, cause(change)) {
            // What another harness makes of the file is only news if its own has none.
            (Some(unit), _) if change.is_borrowed && reported.contains(&unit) => false,
            (Some(unit), _) if is_of_role(change) => {
                of_roles.insert((unit, change.change.action()))
            }
            (_, Some((path, ..))) if change.approvals.is_some() => {
                causes.insert((path, 0..0, false))
            }
            (_, Some(cause)) => causes.insert(cause),
            _ => is_first_in_file,
        };
        if is_first {
            reported.extend(unit);
            all.extend(widening(sides, change));
        }
    }
    all
}

/// Whether an output's rise is in an action that its role does not declare, which `unenforced-limit` reports.
fn is_unenforced(change: &AccessChange) -> bool {
    let capability = change
        .change
        .action()
        .filter(|action| *action != Action::Start)
        .and_then(Capability::of);
    is_of_role(change)
        && change
            .holder
            .zip(capability)
            .is_some_and(|(holder, capability)| !holder.agent().capabilities().has(capability))
}

/// The ways in which AIOX agents declare more than they did.
fn declarations(sides: &Sides) -> Vec<Gain> {
    let [comparison] = &sides.parents[..] else {
        return Vec::new();
    };
    let mut all = Vec::new();
    for (before, after) in comparison
        .holders
        .iter()
        .filter_map(|(before, after)| before.zip(*after))
    {
        if let (Kind::Aiox(was), Kind::Aiox(now)) = (&before.agent().kind, &after.agent().kind) {
            for way in now.declared.widened_from(&was.declared) {
                all.extend(Gain::each(
                    &Subject::Declaration(after.agent(), &way),
                    |_| Gained::Other,
                ));
            }
        }
    }
    all
}

fn widening(sides: &Sides, found: &AccessChange) -> Vec<Gain> {
    let AccessChange {
        actor,
        holder,
        change,
        ..
    } = found;
    let gone = Text::default();
    let role = holder
        .filter(|_| is_of_role(found))
        .and_then(|holder| Some((holder.agent(), holder.agent().role()?)));
    let (mut site, span) = match (role, &change.now, &change.was) {
        (Some((agent, role)), ..) => (agent.site(), Some(role.span_of_tools(actor.harness))),
        (_, Some(now), _) => (Site::of(&now.source), Some(now.span.clone())),
        (_, _, Some(was)) => (Site::file(was.path(), &gone), None),
        _ => {
            let in_settings = edited_settings(sides, found).map(Site::of);
            let site = in_settings.or(holder.map(|holder| holder.agent().site()));
            (
                site.unwrap_or(Site::file(&actor.project, &gone)),
                Some(0..0),
            )
        }
    };
    site.harness = role.is_none().then_some(actor.harness);
    // A line in an agent's own file is that agent's; one in the settings is nobody's.
    let is_own = |holder: &Holder| {
        role.is_some()
            || [&change.now, &change.was]
                .iter()
                .any(|quote| quote.as_ref().is_some_and(|it| it.path() == holder.path))
            || site.path == holder.path
    };
    if let Some(holder) = holder.filter(is_own) {
        (site.agent, site.owner) = (Some(holder.name), &holder.agent().path);
    }
    let is_file_gone = span.is_none() && !sides.child.snapshot().files.contains_key(site.path);
    let widening = Widening {
        site,
        span,
        change,
        actor: actor
            .active
            .as_ref()
            .map(|(kind, name)| (*kind, name.as_str())),
        approvals: found.approvals.as_deref().unwrap_or_default(),
        harness: actor.harness,
        is_borrowed: found.is_borrowed,
        is_file_gone,
    };
    let what = match &change.what {
        _ if let Some(start) = &change.start => {
            let request = Request::new(Action::Start, &start.autorun.target);
            Gained::Answer(
                actor.clone(),
                request,
                start.autorun.answer.min(Answer::Allowed),
            )
        }
        Changed::Answer {
            example: Some(example),
            after,
            ..
        } => Gained::Answer(actor.clone(), example.clone(), *after),
        Changed::Confinement(gap) => Gained::Confinement(actor.clone(), gap.clone()),
        Changed::Answer { .. } => Gained::Other,
    };
    let place =
        |quote: &Quote| [quote.span.start, quote.span.end].map(|at| quote.source.text.position(at));
    let cause = if role.is_some() || found.approvals.is_some() {
        Some([(0, 0), (usize::MAX, 0)])
    } else {
        change.now.as_ref().map(place)
    };
    Gain::each(&Subject::Widening(&widening), |_| what.clone())
        .map(|gain| Gain { cause, ..gain })
        .collect()
}

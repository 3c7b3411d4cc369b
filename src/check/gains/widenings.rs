//! The rises that are no gain of a capability, with one finding for each cause.

use super::{
    cause::{Cause, edited_settings, is_of_role},
    gain::{Gain, Gained},
};
use crate::{
    access::{Action, Answer, Changed, Direction, Request},
    check::{
        access_changes::{AccessChange, Sides},
        unit::UnitId,
    },
    document::{Quote, Span, Text},
    model::Capability,
    rules::{Agent, Site, Subject, Widening},
};
use rustc_hash::FxHashSet;

/// `named` are the rises that a gained capability already names, and `reported` the agents that have a finding.
pub fn findings(
    sides: &Sides,
    mut rises: Vec<&AccessChange>,
    named: &[&AccessChange],
    reported: FxHashSet<UnitId>,
) -> Vec<Gain> {
    let covered: FxHashSet<_> = named.iter().filter_map(|rise| reach(rise)).collect();
    rises
        .retain(|rise| reach(rise).is_none_or(|it| !covered.contains(&it)) && !is_unenforced(rise));
    // The weightiest rise speaks for its cause.
    rises.sort_by_key(|it| {
        (
            it.is_borrowed,
            !it.change.weakens_guard,
            it.change.direction,
            Cause::of(it).is_none(),
        )
    });
    let mut said = Said {
        agents: reported,
        ..Said::default()
    };
    rises.retain(|rise| said.is_news(sides, rise));
    rises
        .into_iter()
        .flat_map(|rise| widening(sides, rise))
        .collect()
}

/// A line that is still there may widen one action and gain another. One that went is one cause,
/// and so is one that `sync` wrote.
fn reach<'a>(rise: &'a AccessChange) -> Option<(Option<Action>, Cause<'a>)> {
    let cause = Cause::of(rise)?;
    let is_one_cause = cause.is_gone || is_of_role(rise);
    Some((rise.change.action().filter(|_| !is_one_cause), cause))
}

/// Whether an output's rise is in an action that its role does not declare, which `unenforced-limit` reports.
fn is_unenforced(rise: &AccessChange) -> bool {
    let action = rise
        .change
        .action()
        .filter(|action| *action != Action::Start);
    let (Some(holder), Some(capability)) = (rise.holder, action.and_then(Capability::of)) else {
        return false;
    };
    is_of_role(rise) && !holder.agent().capabilities().has(capability)
}

/// What already has a finding.
#[derive(Default)]
struct Said<'a> {
    agents: FxHashSet<UnitId>,
    lines: FxHashSet<Cause<'a>>,
    roles: FxHashSet<(UnitId, Option<Action>)>,
    /// Each with the action that rose, or `None` for one that only may have.
    files: FxHashSet<(&'a str, Option<Option<Action>>)>,
}

impl<'a> Said<'a> {
    fn is_news(&mut self, sides: &Sides<'a>, rise: &'a AccessChange<'a>) -> bool {
        let (unit, cause) = (rise.holder.map(|holder| holder.unit.id()), Cause::of(rise));
        let settings = || edited_settings(sides, rise).map(|source| &*source.path);
        let file = cause.as_ref().map(|cause| cause.path).or_else(settings);
        let certain = (rise.change.direction == Direction::Wider).then(|| rise.change.action());
        let is_first_in_file = file.is_none_or(|file| self.files.insert((file, certain)));
        let is_news = match (unit, cause) {
            // What another harness makes of the file is only news if its own has none.
            (Some(unit), _) if rise.is_borrowed && self.agents.contains(&unit) => false,
            (Some(unit), _) if is_of_role(rise) => self.roles.insert((unit, rise.change.action())),
            // All that a skill approves is one cause.
            (_, Some(Cause { path, .. })) if rise.approvals.is_some() => self.lines.insert(Cause {
                path,
                span: 0..0,
                is_gone: false,
            }),
            (_, Some(cause)) => self.lines.insert(cause),
            (_, None) => is_first_in_file,
        };
        self.agents.extend(unit.filter(|_| is_news));
        is_news
    }
}

/// The role on which a rise stands, if it does.
fn role_of<'a>(rise: &AccessChange<'a>) -> Option<&'a Agent> {
    let agent = rise.holder.filter(|_| is_of_role(rise))?.agent();
    agent.role().map(|_| agent)
}

/// Where the finding stands; with no span for a line that went. `gone` stands in for its file's text.
fn place<'a>(
    sides: &Sides<'a>,
    rise: &'a AccessChange,
    gone: &'a Text,
) -> (Site<'a>, Option<Span>) {
    let AccessChange {
        actor,
        holder,
        change,
        ..
    } = rise;
    let role = role_of(rise);
    let (mut site, span) = match (role, &change.now, &change.was) {
        (Some(agent), ..) => (
            agent.site(),
            agent.role().map(|role| role.span_of_tools(actor.harness)),
        ),
        (_, Some(now), _) => (Site::of(&now.source), Some(now.span.clone())),
        (_, _, Some(was)) => (Site::file(was.path(), gone), None),
        _ => {
            let in_settings = edited_settings(sides, rise).map(Site::of);
            let site = in_settings.or(holder.map(|holder| holder.agent().site()));
            (site.unwrap_or(Site::file(&actor.project, gone)), Some(0..0))
        }
    };
    site.harness = role.is_none().then_some(actor.harness);
    // A line in an agent's own file is that agent's; one in the settings is nobody's.
    let lines = change.now.iter().chain(&change.was);
    let mut files = lines.map(Quote::path).chain([site.path]);
    if let Some(holder) =
        holder.filter(|holder| role.is_some() || files.any(|file| file == holder.path))
    {
        (site.agent, site.owner) = (Some(holder.name), &holder.agent().path);
    }
    (site, span)
}

/// What a later commit must take back for the finding to end.
fn gained(AccessChange { actor, change, .. }: &AccessChange) -> Gained {
    if let Some(start) = &change.start {
        let request = Request::new(Action::Start, &start.autorun.target);
        return Gained::Answer(
            actor.clone(),
            request,
            start.autorun.answer.min(Answer::Allowed),
        );
    }
    match &change.what {
        Changed::Answer {
            example: Some(example),
            after,
            ..
        } => Gained::Answer(actor.clone(), example.clone(), *after),
        Changed::Confinement(gap) => Gained::Confinement(actor.clone(), gap.clone()),
        Changed::Answer { .. } => Gained::Other,
    }
}

fn widening(sides: &Sides, rise: &AccessChange) -> Vec<Gain> {
    let gone = Text::default();
    let (site, span) = place(sides, rise, &gone);
    let active = rise.actor.active.as_ref();
    let widening = Widening {
        is_file_gone: span.is_none() && !sides.child.snapshot().files.contains_key(site.path),
        site,
        span,
        change: &rise.change,
        actor: active.map(|(kind, name)| (*kind, name.as_str())),
        approvals: rise.approvals.as_deref().unwrap_or_default(),
        harness: rise.actor.harness,
        is_borrowed: rise.is_borrowed,
    };
    const WHOLE_FILE: [(usize, usize); 2] = [(0, 0), (usize::MAX, 0)];
    let ends =
        |line: &Quote| [line.span.start, line.span.end].map(|at| line.source.text.position(at));
    let cause = if role_of(rise).is_some() || rise.approvals.is_some() {
        Some(WHOLE_FILE)
    } else {
        rise.change.now.as_ref().map(ends)
    };
    let subject = Subject::Widening(&widening);
    let gains = Gain::each(&subject, |_| gained(rise));
    gains.map(|gain| Gain { cause, ..gain }).collect()
}

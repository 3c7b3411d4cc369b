//! Agents held against each other, and against their earlier selves.

use super::{
    example::{PLAIN_AGENT, Step, agent},
    rule::Rule,
    sink::Sink,
    subject::{Agent, Subject},
};
use crate::{
    compile,
    document::Span,
    harness::{self, Reading, examples},
    model::{Capabilities, Capability, Severity, Target, slugify},
};
use rustc_hash::FxHashMap;

pub const HARNESS_MISMATCH: Rule = Rule {
    id: "harness-mismatch",
    severity: Severity::Warning,
    summary: "Hand-written agents of one name get different capabilities in different harnesses.",
    explanation: "Write and shell always count. The other classes count where both harnesses leave the choice to the file.",
    example: &[
        PLAIN_AGENT,
        Step::Write(
            examples::AGENT_OF_ANOTHER_HARNESS,
            "---\ndescription: Reviews diffs.\ntools: [read, edit]\n---\nReview the diff.\n",
        ),
    ],
    remedy: &[Step::Write(
        examples::AGENT_OF_ANOTHER_HARNESS,
        "---\ndescription: Reviews diffs.\ntools: [read]\n---\nReview the diff.\n",
    )],
    check: mismatches,
};

pub const DELEGATION_WIDENS: Rule = Rule {
    id: "delegation-widens",
    severity: Severity::Warning,
    summary: "An agent that was given a delegation tool can hand work to one with capabilities it lacks.",
    explanation: "The other agent uses its own tools, so the first one's limits hold only until it delegates. Some harnesses \
                  come with an agent that has every tool.",
    example: &[agent!("tools: Read, Agent\n", "Review the diff.")],
    remedy: &[PLAIN_AGENT],
    check: delegations,
};

pub const DUPLICATE_NAME: Rule = Rule {
    id: "duplicate-name",
    severity: Severity::Warning,
    summary: "Two files claim one name in one harness.",
    explanation: "One of them wins without any message, and it may be the one with more tools.",
    example: &[
        PLAIN_AGENT,
        Step::Write(
            examples::SECOND_AGENT,
            "---\nname: reviewer\ndescription: Reviews.\ntools: Read\n---\nReview.\n",
        ),
    ],
    remedy: &[Step::Remove(examples::SECOND_AGENT)],
    check: duplicates,
};

/// Where and why an agent has a capability.
pub(super) fn origin(agent: &Agent, capability: Capability) -> (Span, &str) {
    match (
        agent.role(),
        agent.reading().and_then(|own| own.reason_for(capability)),
    ) {
        (Some(role), _) => (role.span_of("allowed_capabilities"), "declared in the role"),
        (_, Some(reason)) => reason,
        _ => (0..0, ""),
    }
}

fn loaded<'a>(members: &'a [&Agent]) -> impl Iterator<Item = (&'a Agent, &'a Reading)> {
    members
        .iter()
        .filter_map(|agent| Some((*agent, agent.reading().filter(|own| own.loaded)?)))
}

fn mismatches(subject: &Subject, sink: &mut Sink) {
    let Subject::Team(team) = subject else { return };
    let first = loaded(&team.members).next().map(|(_, own)| own.harness);
    if loaded(&team.members).all(|(_, own)| Some(own.harness) == first) {
        return;
    }
    let mut namesakes: indexmap::IndexMap<(&str, String), Vec<(&Agent, &Reading)>> =
        Default::default();
    for (agent, own) in loaded(&team.members) {
        namesakes
            .entry((&agent.project, slugify(&agent.name)))
            .or_default()
            .push((agent, own));
    }
    for (group, (agent, own)) in namesakes
        .values()
        .flat_map(|group| group.iter().map(move |member| (group, member)))
    {
        let narrower = group
            .iter()
            .filter(|(_, other)| other.harness != own.harness)
            .find_map(|(twin, other)| {
                let (here, there) = (
                    harness::named(own.harness)?.facts(),
                    harness::named(other.harness)?.facts(),
                );
                let excess = (own.capabilities() - other.capabilities())
                    & (here.deniable & there.offerable | Capabilities::CHANGING);
                Some((twin, there, excess, excess.worst()?))
            });
        if let Some((twin, there, excess, worst)) = narrower {
            let message = format!(
                "`{}` gets {excess} here, but not in {} ({})",
                agent.name, there.title, twin.path
            );
            let help = "align the two files, or make them one role with `persona-audit import`";
            sink.add(
                agent.site(),
                &origin(agent, worst).0,
                &excess.to_string(),
                message,
                help,
            )
            .capability = Some(worst);
        }
    }
}

fn delegations(subject: &Subject, sink: &mut Sink) {
    const REACH: Capabilities =
        Capabilities::of(&[Capability::Write, Capability::Shell, Capability::Network]);
    let Subject::Team(team) = subject else { return };
    let runs_in = |agent: &Agent, id: Target| match agent.role() {
        Some(role) => {
            compile::targets(role, team.config.at(&agent.project)).any(|harness| harness.id() == id)
        }
        None => agent.site().harness == Some(id),
    };
    let mut by_project: FxHashMap<&str, Vec<&Agent>> = FxHashMap::default();
    for agent in &team.members {
        by_project.entry(&agent.project).or_default().push(agent);
    }
    // With a shell, an agent already reaches all that another could.
    for agent in team.members.iter().filter(|agent| {
        agent.capabilities().has(Capability::Delegate)
            && !agent.capabilities().has(Capability::Shell)
    }) {
        let lacks = REACH - agent.capabilities();
        let routes = match (agent.role(), agent.reading()) {
            (Some(role), _) => compile::targets(role, team.config.at(&agent.project))
                .map(|harness| (harness.facts(), None))
                .collect(),
            (_, Some(own)) => vec![(own.facts, Some(own))],
            _ => Vec::new(),
        };
        let wider = routes.into_iter().find_map(|(facts, own)| {
            let reaches = |name: &str| own.is_none_or(|own: &Reading| own.hands_over(name));
            let peers = by_project[&*agent.project]
                .iter()
                .filter(|peer| !(peer.capabilities() & lacks).is_empty());
            let peer = peers
                .into_iter()
                .find(|peer| runs_in(peer, facts.id) && reaches(&peer.name));
            let built_in = facts.built_in_delegate.filter(|name| reaches(name));
            peer.map(|peer| (format!("`{}`", peer.name), peer.capabilities() & lacks))
                .or_else(|| Some((format!("{}'s own `{}`", facts.title, built_in?), lacks)))
        });
        if let Some((peer, excess)) = wider {
            let message = format!(
                "`{}` can hand work to {peer}, which has {excess}",
                agent.name
            );
            let help = "take the delegation tool away, or name the agents that it may call where the harness allows that";
            sink.add(
                agent.site(),
                &origin(agent, Capability::Delegate).0,
                "",
                message,
                help,
            )
            .capability = excess.worst();
        }
    }
}

fn duplicates(subject: &Subject, sink: &mut Sink) {
    let Subject::Team(team) = subject else { return };
    let mut first: FxHashMap<(&str, Target, &str), &Agent> = FxHashMap::default();
    let roles: FxHashMap<(&str, &str), &Agent> = team
        .members
        .iter()
        .filter(|agent| agent.role().is_some())
        .map(|agent| ((&*agent.project, &*agent.name), *agent))
        .collect();
    for (agent, own) in loaded(&team.members).filter(|(_, own)| !own.amends_namesake) {
        let compiles_here = |role: &&Agent| {
            role.role().is_some_and(|role| {
                compile::targets(role, team.config.at(&agent.project))
                    .any(|harness| harness.id() == own.harness)
            })
        };
        let role = roles
            .get(&(&*agent.project, &*agent.name))
            .copied()
            .filter(compiles_here);
        let rival = *first
            .entry((&agent.project, own.harness, &agent.name))
            .or_insert(role.unwrap_or(agent));
        if !std::ptr::eq(rival, agent) && !own.facts.are_twins(&rival.path, &agent.path) {
            let message = format!(
                "the name `{}` is also claimed by {}",
                agent.name, rival.path
            );
            sink.add(
                agent.site(),
                &own.span,
                "",
                message,
                "rename or remove one of the two",
            );
        }
    }
}

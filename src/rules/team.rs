//! Agents held against each other, and against their earlier selves.

use super::{
    Agent, Kind, Rule, Sink, Step, Subject,
    example::{PLAIN_AGENT, agent},
};
use crate::{
    compile,
    document::Span,
    harness::{self, Reading},
    model::{Capabilities, Capability, Severity, Target, slugify},
};
use rustc_hash::FxHashMap;

pub const PERMISSION_WIDENED: Rule = Rule {
    id: "permission-widened",
    severity: Severity::Error,
    summary: "An existing hand-written agent gains a capability.",
    explanation: "The gain may come from the agent's file or from the project's settings, and renaming the agent does not \
                  hide it. For a role or an AIOX agent, which declares the gain in plain sight, it is a note.",
    example: &[
        PLAIN_AGENT,
        Step::Commit,
        agent!("tools: Read, Grep, Bash\n", "Review the diff."),
    ],
    remedy: &[agent!("tools: Read, Grep, Glob\n", "Review the diff.")],
    check: |subject, sink| {
        if let Subject::Declaration(agent, way) = subject {
            let message = format!("`{}` declares more than before: {way}", agent.name);
            let span = if let Kind::Aiox(aiox) = &agent.kind {
                aiox.span.clone()
            } else {
                0..0
            };
            sink.add(
                agent.site(),
                &span,
                way,
                message,
                "check that it needs this; the harness's settings decide what runs",
            )
            .severity = Severity::Note;
        }
        let Subject::Gain(agent, gained) = subject else {
            return;
        };
        for capability in gained.iter() {
            let (span, reason) = origin(agent, capability);
            let message = format!("`{}` gains {capability} ({reason})", agent.name);
            let help = if agent.role().is_some() {
                "check that the role needs it"
            } else {
                "take it away again, or accept it with a reason"
            };
            let finding = sink.add(agent.site(), &span, capability.name(), message, help);
            finding.capability = Some(capability);
            if agent.role().is_some() {
                finding.severity = Severity::Note;
            }
        }
    },
};

pub const HARNESS_MISMATCH: Rule = Rule {
    id: "harness-mismatch",
    severity: Severity::Warning,
    summary: "Hand-written agents of one name get different capabilities in different harnesses.",
    explanation: "Write and shell always count. The other classes count where both harnesses leave the choice to the file.",
    example: &[
        PLAIN_AGENT,
        Step::Write(
            COPILOT_AGENT,
            "---\ndescription: Reviews diffs.\ntools: [read, edit]\n---\nReview the diff.\n",
        ),
    ],
    remedy: &[Step::Write(
        COPILOT_AGENT,
        "---\ndescription: Reviews diffs.\ntools: [read]\n---\nReview the diff.\n",
    )],
    check: mismatches,
};

const COPILOT_AGENT: &str = ".github/agents/reviewer.agent.md";

pub const DELEGATION_WIDENS: Rule = Rule {
    id: "delegation-widens",
    severity: Severity::Warning,
    summary: "An agent that was given a delegation tool can hand work to one with capabilities it lacks.",
    explanation: "The other agent uses its own tools, so the first one's limits hold only until it delegates. Claude Code and \
                  OpenCode come with an agent that has every tool.",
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
            ".claude/agents/copy.md",
            "---\nname: reviewer\ndescription: Reviews.\ntools: Read\n---\nReview.\n",
        ),
    ],
    remedy: &[Step::Remove(".claude/agents/copy.md")],
    check: duplicates,
};

/// Where and why an agent has a capability.
pub(super) fn origin(agent: &Agent, capability: Capability) -> (Span, &str) {
    match (
        agent.role(),
        agent.reading().and_then(|own| own.grant_of(capability)),
    ) {
        (Some(role), _) => (role.span_of("allowed_capabilities"), "declared in the role"),
        (_, Some(grant)) => (grant.span.clone(), &grant.reason),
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
                let excess = (own.capabilities - other.capabilities)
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
        Some(role) => compile::targets(role, team.config).any(|harness| harness.id() == id),
        None => agent.site().harness == Some(id),
    };
    // With a shell, an agent already reaches all that another could.
    for agent in team.members.iter().filter(|agent| {
        agent.capabilities().has(Capability::Delegate)
            && !agent.capabilities().has(Capability::Shell)
    }) {
        let lacks = REACH - agent.capabilities();
        let routes = match (agent.role(), agent.reading()) {
            (Some(role), _) => compile::targets(role, team.config)
                .map(|harness| (harness.facts(), None))
                .collect(),
            (_, Some(own)) => Vec::from_iter(
                harness::named(own.harness)
                    .map(|harness| harness.facts())
                    .zip(own.delegation.as_ref().map(Some)),
            ),
            _ => Vec::new(),
        };
        let wider = routes.into_iter().find_map(|(facts, delegation)| {
            let reaches = |name: &str| {
                delegation.is_none_or(|delegation: &harness::Delegation| delegation.reaches(name))
            };
            let peers = team.members.iter().filter(|peer| {
                !(peer.capabilities() & lacks).is_empty() && peer.project == agent.project
            });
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
    let roles: FxHashMap<&str, &Agent> = team
        .members
        .iter()
        .filter(|agent| agent.role().is_some())
        .map(|agent| (&*agent.name, *agent))
        .collect();
    for (agent, own) in loaded(&team.members) {
        let compiles_here = |role: &&Agent| {
            agent.project.is_empty()
                && role.role().is_some_and(|role| {
                    compile::targets(role, team.config).any(|harness| harness.id() == own.harness)
                })
        };
        let role = roles.get(&*agent.name).copied().filter(compiles_here);
        let rival = *first
            .entry((&agent.project, own.harness, &agent.name))
            .or_insert(role.unwrap_or(agent));
        // One agent kept in two formats, for two engines of its harness.
        let is_twin = rival.path.rsplit_once('.').map(|(stem, _)| stem)
            == agent.path.rsplit_once('.').map(|(stem, _)| stem)
            && rival.path != agent.path;
        if !(std::ptr::eq(rival, agent) || is_twin && own.harness == "kiro") {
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

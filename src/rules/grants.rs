//! What a harness grants, held against what the file or the role asked for.

use super::{
    example::{PLAIN_AGENT, PLAIN_ROLE, Step, agent, role},
    remarks::remarks,
    rule::Rule,
    sink::Sink,
    subject::{Build, Kind, Subject},
};
use crate::{
    harness::{self, Reading, RemarkKind, Tool, examples},
    model::{Capabilities, Capability, Severity},
};

pub const TOOL_EXCEEDS_CAPABILITY: Rule = Rule {
    id: "tool-exceeds-capability",
    severity: Severity::Error,
    summary: "A role's tools or `harness` keys give more than its capabilities.",
    explanation: "`allowed_capabilities` is what reviewers read, so nothing else may exceed it. Each output is read back as \
                  its harness would, with the project's settings, which catches keys such as `memory` and `hooks` too.",
    example: &[role!("allowed_tools: [Read, Bash]\n", "Review the diff.")],
    remedy: &[PLAIN_ROLE],
    check: tools_exceed,
};

pub const LIMIT_IGNORED: Rule = Rule {
    id: "limit-ignored",
    severity: Severity::Error,
    summary: "A file states a limit in a way that its own harness ignores, and a right way exists.",
    explanation: "Harnesses fail open: a misspelt key, a `---` in a Claude Code description, a blank line above OpenCode's \
                  front matter or a comment after Cursor's `readonly: true` leaves the agent with every tool. A settings file \
                  that its harness discards loses its denies, and so does a deny that is spelt so that it never matches.",
    example: &[agent!("allowed-tools: Read, Grep\n", "Review the diff.")],
    remedy: &[PLAIN_AGENT],
    check: |subject, sink| remarks(subject, sink, RemarkKind::LimitIgnored),
};

pub const APPROVAL_BYPASS: Rule = Rule {
    id: "approval-bypass",
    severity: Severity::Error,
    summary: "A file approves calls wholesale, starts every project server unasked, or switches the sandbox off.",
    explanation: "Committed settings apply to everyone who clones the repository. Approving an interpreter or a launcher, as in \
                  `Bash(python3:*)` or `Bash(npx *)`, approves any code, and so does a hook that always says yes. In a skill's \
                  `allowed-tools`, which holds only while the skill is active, it is a warning, as is a line that its harness \
                  never applies.",
    example: &[Step::Write(
        examples::SETTINGS,
        "{\"permissions\": {\"allow\": [\"Bash\"]}}\n",
    )],
    remedy: &[Step::Write(
        examples::SETTINGS,
        "{\"permissions\": {\"allow\": [\"Bash(cargo test:*)\"]}}\n",
    )],
    check: |subject, sink| {
        remarks(subject, sink, RemarkKind::ApprovalBypass);
        super::autoruns::approving_hooks(subject, sink);
    },
};

pub const IMPLICIT_ALL_TOOLS: Rule = Rule {
    id: "implicit-all-tools",
    severity: Severity::Warning,
    summary: "No limit is stated, so the agent inherits everything.",
    explanation: "Most harnesses give an agent with no tool list a shell, write access and the network.",
    example: &[agent!("", "Review the diff.")],
    remedy: &[PLAIN_AGENT],
    check: |subject, sink| remarks(subject, sink, RemarkKind::NoLimit),
};

pub const UNENFORCED_LIMIT: Rule = Rule {
    id: "unenforced-limit",
    severity: Severity::Note,
    summary: "The harness, or another that reads its folder, can't enforce a limit.",
    explanation: "There the limit is only a request to the model, and `permissions` shows the capability as granted.",
    example: &[role!("targets: [codex]\n", "Review the diff.")],
    remedy: &[role!("targets: [gemini_cli]\n", "Review the diff.")],
    check: unenforced,
};

fn tools_exceed(subject: &Subject, sink: &mut Sink) {
    let Subject::Build(Build {
        agent,
        role,
        read_backs,
        ..
    }) = subject
    else {
        return;
    };
    let help =
        |excess: Capabilities| format!("remove it, or add {excess} to `allowed_capabilities`");
    for tool in role.allowed_tools.iter().flatten() {
        let excess = Tool::named(&tool.name).grants - role.capabilities;
        if !excess.is_empty() {
            let message = format!(
                "the tool `{}` gives {excess}, which the role does not declare",
                tool.name
            );
            sink.add(
                agent.site(),
                &tool.span,
                &tool.name.to_lowercase(),
                message,
                help(excess),
            )
            .capability = excess.worst();
        }
    }
    for read_back in *read_backs {
        let reading = &read_back.reading;
        let excess = reading.with_hooks() - role.capabilities - read_back.plain;
        let Some(worst) = excess.worst() else {
            continue;
        };
        let reason = reading.reason_for(worst).map_or("", |(_, reason)| reason);
        let message = format!(
            "in {} the agent gets {excess}, which the role does not declare ({reason})",
            harness::title(reading.harness)
        );
        let span = role
            .extra_keys(reading.harness)
            .map_or(role.span_of("allowed_capabilities"), |keys| {
                keys.span.clone()
            });
        sink.add(
            agent.site().in_harness(reading.harness),
            &span,
            &excess.to_string(),
            message,
            help(excess),
        )
        .capability = Some(worst);
    }
}

fn unenforced(subject: &Subject, sink: &mut Sink) {
    remarks(subject, sink, RemarkKind::Unenforced);
    super::breach::unenforced(subject, sink);
    match subject {
        Subject::Agent(agent) => {
            let Kind::HandWritten(own, others) = &agent.kind else {
                return;
            };
            let stated = ["tools", "disallowedTools"]
                .iter()
                .find_map(|key| own.keys.entry(key));
            for other in others.iter().filter(|_| stated.is_some()) {
                let span = stated.map_or(0..0, |entry| entry.span());
                elsewhere(sink, agent, &span, other, own.capabilities());
            }
        }
        Subject::Build(build) => build
            .read_backs
            .iter()
            .for_each(|read_back| unenforced_in_output(sink, build, read_back)),
        _ => {}
    }
}

/// Another harness opens the same file and grants more than `intended`.
fn elsewhere(
    sink: &mut Sink,
    agent: &super::subject::Agent,
    span: &crate::document::Span,
    other: &Reading,
    intended: Capabilities,
) {
    let excess = other.effective() - intended;
    if let Some(worst) = excess.worst() {
        let title = harness::title(other.harness);
        let message = format!("{title} reads this folder too, and gives this agent {excess}");
        let help = harness::named(other.harness).map_or("", |harness| harness.facts().limit_advice);
        let site = agent.site().in_harness(other.harness);
        sink.add(
            site,
            span,
            "borrowed",
            message,
            format!("if the team uses {title}: {help}"),
        )
        .capability = Some(worst);
    }
}

fn unenforced_in_output(
    sink: &mut Sink,
    Build { agent, role, .. }: &Build,
    read_back: &super::subject::ReadBack,
) {
    let reading = &read_back.reading;
    let Some(facts) = harness::named(reading.harness).map(|harness| harness.facts()) else {
        return;
    };
    let span = role.span_of("allowed_capabilities");
    let excess = reading.effective() & (read_back.plain - role.capabilities);
    let mut limits = Vec::from_iter((!excess.is_empty()).then(|| format!("withhold {excess}")));
    if role.max_turns.is_some() && facts.turn_key.is_none() {
        limits.push("limit turns".to_owned());
    }
    let tools = role
        .allowed_tools
        .iter()
        .flatten()
        .filter(|tool| tool.name.contains('('))
        .map(|tool| Tool::named(&tool.name));
    let scoped = tools.filter(|tool| {
        tool.scope.is_some() && !(facts.scopes_shell && tool.grants.has(Capability::Shell))
    });
    if let Some(tool) = scoped
        .into_iter()
        .find(|tool| !(tool.grants & reading.capabilities()).is_empty())
    {
        limits.push(format!("hold {} to a pattern", tool.name));
    }
    for outsider in role.scopes.outsiders() {
        if reading.loaded
            && reading.access.decide(&outsider).answer() != crate::access::Answer::Denied
        {
            limits.push(format!("hold `{}` to its scope", outsider.action.name()));
        }
    }
    if !limits.is_empty() {
        let message = format!("{} can't {}", facts.title, limits.join(", or "));
        let help = format!(
            "rely on approvals there, or leave {} out of `targets`",
            facts.id
        );
        sink.add(
            agent.site().in_harness(facts.id),
            &span,
            &limits.join(";"),
            message,
            help,
        )
        .capability = excess.worst();
    }
    read_back
        .others
        .iter()
        .for_each(|other| elsewhere(sink, agent, &span, other, role.capabilities));
}

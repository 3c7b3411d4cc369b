//! The core: a ceiling on every agent, and a lock on the ceiling.

use super::{
    example::{CONFIG, PLAIN_ROLE, Step, role},
    rule::Rule,
    subject::Subject,
    team::origin,
};
use crate::harness::Reading;
use crate::model::Severity;

const LOCKED: Step = Step::Write(
    CONFIG,
    "core:\n  locked: true\n  max_capabilities: [read]\n  reason: First review\n",
);

pub const CORE_EXCEEDED: Rule = Rule {
    id: "core-exceeded",
    severity: Severity::Error,
    summary: "A role declares, or a hand-written agent gets, more than `core.max_capabilities`; or an actor breaches `must_deny`, `must_ask` or `approved_autoruns`.",
    explanation: "A breach of `must_deny` or `must_ask` gives a request that gets through, and the line to add. \
                  While the core is locked, a change is judged by the core of its parent, and this rule can't be turned down, \
                  excluded or accepted.",
    example: &[
        LOCKED,
        role!("allowed_capabilities: [read, shell]\n", "Review the diff."),
    ],
    remedy: &[PLAIN_ROLE],
    check: |subject, sink| {
        super::breach::exceeded(subject, sink);
        if let Subject::Edited(agent, output, gained, ceiling) = subject {
            let (harness, path) = (output.harness, super::shell_word(&output.source.path));
            for capability in (*gained - *ceiling).iter() {
                let message = format!(
                    "the {harness} output was edited to grant {capability}, and the core allows only {ceiling}"
                );
                let help = format!("run `persona-audit sync --force {path}`");
                sink.add(
                    agent.site().in_harness(harness),
                    &(0..0),
                    capability.name(),
                    message,
                    help,
                )
                .capability = Some(capability);
            }
        }
        let Subject::Team(team) = subject else { return };
        for agent in team.members.iter().chain(&team.excluded) {
            let ceiling = team.ceiling & team.config.at(&agent.path).core.ceiling();
            let loaded = agent.reading().filter(|own| own.loaded);
            let held = loaded.map_or(agent.capabilities(), Reading::with_hooks);
            for capability in (held - ceiling).iter() {
                let (span, reason) = origin(agent, capability);
                let message = format!(
                    "`{}` has {capability} ({reason}), and the core allows only {ceiling}",
                    agent.name
                );
                let deniable = agent
                    .site()
                    .harness
                    .and_then(crate::harness::named)
                    .is_none_or(|harness| harness.facts().deniable.has(capability));
                let way_out = if deniable {
                    "take it away"
                } else {
                    "the harness can't withhold it, so make the agent a role"
                };
                let help =
                    format!("{way_out}, or raise `core.max_capabilities` in a commit of its own");
                sink.add(agent.site(), &span, capability.name(), message, help)
                    .capability = Some(capability);
            }
        }
    },
};

pub const CORE_LOOSENED: Rule = Rule {
    id: "core-loosened",
    severity: Severity::Error,
    summary: "A locked core is weakened, unlocked or deleted.",
    explanation: "That passes only in a change that gives a new `core.reason` and touches no role and no hand-written agent. \
                  To delete a core, unlock it that way first.",
    example: &[
        LOCKED,
        Step::Commit,
        Step::Write(
            CONFIG,
            "core:\n  locked: true\n  max_capabilities: [read, shell]\n  reason: First review\n",
        ),
    ],
    remedy: &[Step::Write(
        CONFIG,
        "core:\n  locked: true\n  max_capabilities: [read, shell]\n  reason: Builders need a shell\n",
    )],
    check: |subject, sink| {
        let Subject::CoreChange(change) = subject else {
            return;
        };
        let ways = change.after.loosened_from(change.before).join("; ");
        let has_new_reason =
            !change.after.reason.is_empty() && change.after.reason != change.before.reason;
        let fault = match change.touched {
            _ if ways.is_empty() => return,
            Some(path) => format!("in the same change as {path}"),
            None if has_new_reason => return,
            None => "without a new `reason`".to_owned(),
        };
        let help = "commit it apart from any role or hand-written agent, with a new `core.reason`";
        sink.add(
            change.site,
            &change.after.span,
            &ways,
            format!("the locked core is weakened {fault}: {ways}"),
            help,
        );
    },
};

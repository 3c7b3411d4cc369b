//! Notes that never refuse a commit.

use super::{
    example::{CONFIG, PLAIN_AGENT, PLAIN_ROLE, ROLE, Step, agent, role},
    rule::Rule,
    sink::Sink,
    subject::Subject,
};
use crate::{
    document::words::words,
    harness::{self, Tool},
    model::Severity,
    prose,
};

/// Below this, a description lacks at least two of the rubric's four parts.
const GOOD_DESCRIPTION: f64 = 0.7;

pub const UNUSED_EXCEPTION: Rule = Rule {
    id: "unused-exception",
    severity: Severity::Note,
    summary: "An exception no longer excuses anything.",
    explanation: "Its finding is gone, or its last day has passed. Left in place, it would let the same thing back in with only a \
                  warning. It takes every finding to tell, so only a full `check` reports it.",
    example: &[Step::Write(
        CONFIG,
        "accepted:\n  - {fingerprint: 0a1b2c3d4e5f, reason: Runs the linter}\n",
    )],
    remedy: &[Step::Remove(CONFIG)],
    check: |subject, sink| {
        let Subject::Unused(site, entry, is_in_date) = subject else {
            return;
        };
        let why = if *is_in_date {
            "excuses no finding"
        } else {
            "has expired"
        };
        let message = format!(
            "the exception {} {why}: {}",
            entry.fingerprint, entry.reason
        );
        sink.add(
            *site,
            &entry.span,
            &entry.fingerprint,
            message,
            "delete its entry",
        );
    },
};

pub const FLUFF: Rule = Rule {
    id: "fluff",
    severity: Severity::Note,
    summary: "A role holds superlatives, novice framing, a hobby or demographic traits.",
    explanation: "Such text does not make a model more accurate and can make it less so. It is left out of the outputs \
                  unless the role says `strip_fluff: false`.",
    example: &[role!(
        "",
        "In your spare time you enjoy hiking. Review the diff."
    )],
    remedy: &[PLAIN_ROLE],
    check: |subject, sink| {
        let Subject::Build(build) = subject else {
            return;
        };
        let passages = build.agent.prose();
        for (place, fluff) in build.compiled.prompt.fluff.iter().take(Sink::MAX_PER_TEXT) {
            let passage = passages[*place];
            let span = passage.locate(&build.agent.text, &fluff.span);
            let message = format!("fluff ({}) is left out of the outputs", fluff.kind.label());
            sink.add(
                build.agent.site(),
                &span,
                &words(&passage.text[fluff.span.clone()]),
                message,
                "delete it, or keep it with `strip_fluff: false`",
            );
        }
    },
};

pub const WEAK_DESCRIPTION: Rule = Rule {
    id: "weak-description",
    severity: Severity::Note,
    summary: "A role's description scores below 0.7.",
    explanation: "Harnesses route work by the description. It scores 0.30 for saying when to use the agent, 0.25 for naming \
                  what it produces, 0.25 for a boundary, and 0.20 for 10 to 75 words with no fluff.",
    example: &[Step::Write(
        ROLE,
        "---\ndescription: A helper.\n---\nReview the diff.\n",
    )],
    remedy: &[PLAIN_ROLE],
    check: |subject, sink| {
        let Subject::Build(build) = subject else {
            return;
        };
        let score = prose::score_description(&build.role.description.text);
        if score.value() < GOOD_DESCRIPTION {
            let parts = [
                (score.trigger, "say when to use the agent"),
                (score.artifact, "name what it produces"),
                (score.boundary, "say what it leaves alone"),
                (score.concise, "use 10 to 75 plain words"),
            ];
            let help = parts
                .iter()
                .filter(|(met, _)| !met)
                .map(|(_, advice)| *advice)
                .collect::<Vec<_>>()
                .join("; ");
            sink.add(
                build.agent.site(),
                &build.role.description.span,
                "",
                format!("the description scores {:.2} of 1", score.value()),
                help,
            );
        }
    },
};

pub const EXTERNAL_URL: Rule = Rule {
    id: "external-url",
    severity: Severity::Note,
    summary: "An agent's text names an outside host.",
    explanation: "What stands there can change without a commit. Each host is reported once for an agent.",
    example: &[role!(
        "",
        "The style guide is at https://example.com/style."
    )],
    remedy: &[PLAIN_ROLE],
    check: |subject, sink| {
        let Subject::Agent(agent) = subject else {
            return;
        };
        let mut seen = rustc_hash::FxHashSet::default();
        for passage in agent.prose() {
            for url in prose::external_urls(&passage.text) {
                let host = passage.text[url.clone()]
                    .split('/')
                    .nth(2)
                    .unwrap_or_default();
                if seen.len() < Sink::MAX_PER_TEXT && seen.insert(host) {
                    let help = "keep what the agent relies on in the repository";
                    let site = agent.site_of(passage);
                    sink.add(
                        site,
                        &passage.locate(site.text, &url),
                        host,
                        format!("the text points to {host}"),
                        help,
                    );
                }
            }
        }
    },
};

pub const UNKNOWN_TOOL: Rule = Rule {
    id: "unknown-tool",
    severity: Severity::Note,
    summary: "A tool's name is not in our tables.",
    explanation: "It may be a slip, an extension's tool, or newer than the tables. It is counted under no capability, and \
                  `permissions` lists it.",
    example: &[agent!("tools: Read, Grap\n", "Review the diff.")],
    remedy: &[PLAIN_AGENT],
    check: |subject, sink| {
        let Subject::Agent(agent) = subject else {
            return;
        };
        let listed = agent.role().into_iter().flat_map(|role| {
            role.allowed_tools
                .iter()
                .flatten()
                .chain(&role.disallowed_tools)
        });
        let of_role = listed
            .filter(|tool| !Tool::named(&tool.name).is_known)
            .map(|tool| (&tool.name, &tool.span));
        let by_hand = agent
            .reading()
            .filter(|own| own.loaded)
            .into_iter()
            .flat_map(|own| &own.unknown_tools)
            .map(|(name, span)| (name, span));
        let title = agent.site().harness.map_or(Tool::NAMED_BY, harness::title);
        for (name, span) in of_role.chain(by_hand).take(Sink::MAX_PER_TEXT) {
            sink.add(
                agent.site(),
                span,
                name,
                format!("`{name}` is no tool of {title} that we know"),
                "check its spelling and capitals",
            );
        }
    },
};

//! What a change lets an actor do that it could not, and what it takes out of our sight.

use super::{
    example::{CONFIG, PLAIN_AGENT, Step, agent},
    rule::Rule,
    sink::{Sink, Site},
    subject::{Gainer, Kind, Subject, Widening},
    team::origin,
};
use crate::{
    access::{Answer, Change, Changed, Direction, Request, Start},
    document::{Quote, Span, secrets},
    harness::{self, examples::SETTINGS},
    model::{Capability, Severity, sha256},
};

pub const IDS: [&str; 5] = [
    AUTORUN_CHANGED.id,
    PERMISSION_WIDENED.id,
    GUARD_REMOVED.id,
    ACCESS_WIDENED.id,
    POLICY_LOOSENED.id,
];

pub const PERMISSION_WIDENED: Rule = Rule {
    id: "permission-widened",
    severity: Severity::Error,
    summary: "An agent or a role gains a capability, or a new file takes an agent's name with more.",
    explanation: "The gain may come from the agent's file or from the project's settings, and renaming the agent does not \
                  hide it. A role's gain stands on the role, not on each output. An agent that does not load is compared by \
                  what it states. For an AIOX agent, which no harness loads as it stands, it is a note.",
    example: &[
        PLAIN_AGENT,
        Step::Commit,
        agent!("tools: Read, Grep, Bash\n", "Review the diff."),
    ],
    remedy: &[agent!("tools: Read, Grep, Glob\n", "Review the diff.")],
    check: |subject, sink| match subject {
        Subject::Gain(gainer) => gainer
            .gained
            .iter()
            .for_each(|capability| gain(sink, gainer, capability)),
        Subject::Declaration(agent, way) => {
            let message = format!("`{}` declares more than before: {way}", agent.name);
            let span = if let Kind::Aiox(aiox) = &agent.kind {
                aiox.span.clone()
            } else {
                0..0
            };
            let help = "check that it needs this; the harness's settings decide what runs";
            sink.add(agent.site(), &span, way, message, help).severity = Severity::Note;
        }
        _ => {}
    },
};

const GUARDED: Step = Step::Write(
    SETTINGS,
    "{\"permissions\": {\"deny\": [\"Read(./.env)\"]}}\n",
);

pub const GUARD_REMOVED: Rule = Rule {
    id: "guard-removed",
    severity: Severity::Error,
    summary: "A deny, an ask, or a limit on paths or commands gives way and some answer rises; or confinement is weakened.",
    explanation: "It may be removed, narrowed, or put where an allow overrides it. Confinement is a sandbox, or a hook that can \
                  block. The finding gives a request that now gets through, and `persona-audit can` confirms it. A guard that \
                  another one still covers may go in silence.",
    example: &[
        GUARDED,
        Step::Commit,
        Step::Write(SETTINGS, "{\"permissions\": {\"deny\": []}}\n"),
    ],
    remedy: &[Step::Write(
        SETTINGS,
        "{\"permissions\": {\"deny\": [\"Read(.env*)\"]}}\n",
    )],
    check: |subject, sink| match subject {
        Subject::Widening(widening) if removes_guard(widening) => {
            report(sink, widening, "put it back, or accept it with a reason")
        }
        _ => {}
    },
};

const ALLOWS_DIFF: Step = Step::Write(
    SETTINGS,
    "{\"permissions\": {\"allow\": [\"Bash(git diff *)\"]}}\n",
);

pub const ACCESS_WIDENED: Rule = Rule {
    id: "access-widened",
    severity: Severity::Warning,
    summary: "Any other answer rises: a bounded allow is added, a scope grows, a skill approves more, a folder is added.",
    explanation: "Meaning is compared, not text, so reordering, respelling and adding what is already covered are silent. Where \
                  the comparison can't tell, as with look-around in a regular expression, it says that access may widen.",
    example: &[
        ALLOWS_DIFF,
        Step::Commit,
        Step::Write(
            SETTINGS,
            "{\"permissions\": {\"allow\": [\"Bash(git *)\"]}}\n",
        ),
    ],
    remedy: &[ALLOWS_DIFF],
    check: |subject, sink| match subject {
        Subject::Widening(widening)
            if !removes_guard(widening) && changed_autorun(widening.change).is_none() =>
        {
            report(
                sink,
                widening,
                "check that this is meant; `persona-audit diff` shows every change",
            )
        }
        _ => {}
    },
};

pub const AUTORUN_CHANGED: Rule = Rule {
    id: "autorun-changed",
    severity: Severity::Warning,
    summary: "An autorun is added, or its command, its address or a committed script of it changes.",
    explanation: "A hook, an MCP server, a helper script, an inline command and a plug-in from elsewhere all run with no model call, \
                  and no deny of a tool applies to most of them.",
    example: &[PLAIN_AGENT, Step::Commit, super::autoruns::PINNED_SERVER],
    remedy: &[Step::Remove(harness::examples::SERVERS)],
    check: |subject, sink| match subject {
        Subject::Widening(widening) if changed_autorun(widening.change).is_some() => {
            report(sink, widening, "check that you trust what it runs")
        }
        _ => {}
    },
};

pub const POLICY_LOOSENED: Rule = Rule {
    id: "policy-loosened",
    severity: Severity::Warning,
    summary: "A change turns a rule down, excludes a path, drops a glob under `agents` or adds an exception.",
    explanation: "It names the findings that this hides. An exception counts in the change that adds it. The others count from \
                  the next change on, so that none can excuse itself.",
    example: &[
        PLAIN_AGENT,
        Step::Commit,
        Step::Write(CONFIG, "rules: {prose-claim: off}\n"),
    ],
    remedy: &[Step::Remove(CONFIG)],
    check: |subject, sink| {
        const NAMED: usize = 3;
        let Subject::PolicyChange(change) = subject else {
            return;
        };
        let named = change.hidden.iter().take(NAMED).map(|hidden| {
            format!(
                "{} at {}:{}: {}",
                hidden.rule, hidden.path, hidden.line, hidden.message
            )
        });
        let more = change
            .hidden
            .len()
            .checked_sub(NAMED)
            .filter(|more| *more > 0)
            .map(|more| format!("{more} more"));
        let message = match named.chain(more).collect::<Vec<_>>().join("; ") {
            hidden if hidden.is_empty() => change.words.clone(),
            hidden => format!("{}; this hides {hidden}", change.words),
        };
        sink.add(
            change.site,
            &change.span,
            &change.words,
            message,
            "have a reviewer agree to it",
        );
    },
};

fn gain(
    sink: &mut Sink,
    Gainer {
        agent,
        output,
        examples,
        ..
    }: &Gainer,
    capability: Capability,
) {
    let mut site = agent.site();
    let (span, why) = match output.map(|output| (output, output.reason_for(capability))) {
        None => origin(agent, capability),
        Some((output, reason)) => {
            let name = if agent.role().is_some() {
                &agent.name
            } else {
                &output.name
            };
            site = Site {
                agent: Some(name),
                owner: &agent.path,
                ..Site::of(&output.source).in_harness(output.harness)
            };
            reason.unwrap_or((0..0, ""))
        }
    };
    let message = format!(
        "`{}` gains {capability} ({why})",
        site.agent.unwrap_or_default()
    );
    let finding = sink.add(
        site,
        &span,
        capability.name(),
        message,
        "take it away again, or accept it with a reason",
    );
    finding.capability = Some(capability);
    finding.example = examples
        .iter()
        .find(|example| example.action == capability.action())
        .map(|example| example.shown());
}

/// What another harness makes of a file never refuses a commit. Nor does taking a personal file
/// out of git, as `personal-settings` advises.
fn removes_guard(widening: &Widening) -> bool {
    let is_withdrawn = widening.is_file_gone && harness::is_personal(widening.site.path);
    widening.change.weakens_guard && !widening.is_borrowed && !is_withdrawn
}

/// An autorun that came, went or differs, but not one that is only asked about less.
fn changed_autorun(change: &Change) -> Option<&Start> {
    change
        .start
        .as_deref()
        .filter(|start| start.edited.is_some() || !start.is_on_both_sides)
}

/// What was done to the lines.
pub fn cause(change: &Change) -> Option<String> {
    if let Some(Start {
        autorun, edited, ..
    }) = changed_autorun(change)
    {
        let (label, target) = (autorun.label(), secrets::masked(&autorun.target));
        return Some(match (edited, change.direction) {
            (Some(script), _) => {
                let fate = if autorun.runs(script) {
                    "edited"
                } else {
                    "gone"
                };
                format!("{}, which the {label} runs, is {fate}", script.source.path)
            }
            (None, Direction::Narrower) => format!("the {label} no longer starts"),
            (None, Direction::Unknown) if autorun.name == target => {
                format!("new or changed {label}")
            }
            (None, Direction::Unknown) => format!("new or changed {label}: {target}"),
            (None, Direction::Wider) => format!("new {label}"),
        });
    }
    let [was, now] = [&change.was, &change.now].map(|quote| {
        quote
            .as_ref()
            .map(Quote::text)
            .filter(|text| !text.is_empty())
    });
    Some(match (was, now) {
        (Some(was), Some(now)) if was == now => format!("`{now}` now applies otherwise"),
        (Some(was), Some(now)) => format!("`{was}` gave way to `{now}`"),
        (Some(was), None) => format!("`{was}` no longer applies"),
        (None, Some(now)) => format!("`{now}` now applies"),
        (None, None) => return None,
    })
}

fn report(sink: &mut Sink, widening: &Widening, help: &str) {
    let (change, title) = (widening.change, harness::title(widening.harness));
    let actor = match widening.actor {
        None => format!("a session in {title}"),
        Some((harness::Kind::Agent, name)) => format!("`{name}` in {title}"),
        Some((kind, name)) => format!("the {} `{name}` in {title}", kind.words()),
    };
    let effect = match &change.what {
        _ if let Some(start) = changed_autorun(change) => match start.autorun.answer {
            Answer::Allowed => format!("for {actor}, this starts unasked"),
            Answer::Unknown => format!("for {actor}, this may start unasked"),
            _ => format!("for {actor}, this starts once the user agrees"),
        },
        _ if !widening.approvals.is_empty() => format!("{actor} approves more without asking"),
        Changed::Confinement(gap) => format!("for {actor}, {}", gap.words(change.direction)),
        Changed::Answer { action, .. } if change.direction == Direction::Unknown => {
            format!(
                "what {actor} may {} may widen, and the comparison can't tell",
                action.name()
            )
        }
        Changed::Answer {
            action,
            before,
            after,
            ..
        } => {
            format!(
                "{actor} may {} more ({} is now {})",
                action.name(),
                before.name(),
                after.name()
            )
        }
    };
    let cause = match widening.approvals {
        [] => cause(change),
        all => Some(format!("`{}`", all.join("`, `"))),
    };
    let what = match &change.what {
        Changed::Confinement(gap) => gap.words(change.direction),
        // Another command, or another edit of a script, is another offence.
        _ if let Some(Start {
            autorun, edited, ..
        }) = changed_autorun(change) =>
        {
            let script = edited.as_ref().map(|script| sha256(&script.source.text));
            format!("{} {}", autorun.target, script.unwrap_or_default())
        }
        Changed::Answer { action, .. } => action.name().to_owned(),
    };
    let evidence = format!("{what} {}", cause.as_deref().unwrap_or_default());
    let message = cause.map_or(effect.clone(), |cause| format!("{effect}: {cause}"));
    let finding = sink.add(
        widening.site,
        widening.span.as_ref().unwrap_or(&Span::default()),
        &evidence,
        message,
        help,
    );
    finding.example = change.example().map(Request::shown);
    finding.component = widening
        .actor
        .map(|(kind, name)| format!("{}:{name}", kind.name()));
    let declared = change.start.as_ref().map(|start| &start.autorun.quote);
    finding.related = declared
        .into_iter()
        .chain(&change.was)
        .filter(|quote| Some(*quote) != change.now.as_ref())
        .map(Into::into)
        .collect();
    finding.capability = change.action().and_then(Capability::of);
    if let Some(was) = change
        .was
        .as_ref()
        .filter(|_| widening.span.is_none() && !widening.is_file_gone)
    {
        (finding.line, finding.end_line) = (was.line(), was.line());
    }
}

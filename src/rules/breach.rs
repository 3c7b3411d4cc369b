//! The words for an actor that goes past a limit of the core, or starts what it does not approve.

use super::{
    sink::{Sink, Site},
    subject::{Breach, Offender, Subject},
};
use crate::{
    access::{Answer, Autorun, Request},
    document::{Quote, Text},
    harness,
    model::{Addition, AdditionKind, CONFIG_FILE, Capability, Edit, Finding, Fix},
};

/// Stands for the file of a session, which has none, so that its findings stay the same wherever they point.
const SESSION: &str = "session";
/// Parts a breach's limit from its answer, in the evidence.
const GETS: &str = " gets ";

pub(super) fn exceeded(subject: &Subject, sink: &mut Sink) {
    match subject {
        Subject::Breach(breach) => past_limit(sink, breach),
        Subject::Unapproved(offender, autorun) => unapproved(sink, offender, autorun),
        _ => {}
    }
}

pub(super) fn unenforced(subject: &Subject, sink: &mut Sink) {
    let Subject::Inexpressible(breach) = subject else {
        return;
    };
    let title = harness::title(breach.offender.harness);
    let message = format!(
        "no file of {title} can hold a session to all of `{}`, as `{}` asks",
        breach.limit,
        key(breach)
    );
    let help = format!("rely on approvals or on managed settings in {title}");
    let finding = add(
        sink,
        &breach.offender,
        None,
        None,
        &breach.limit.to_string(),
        [message, help],
    );
    finding.example = breach.excess.example.clone();
}

/// A breach's limit, and its answer; `None` for any other finding.
pub fn limit_and_answer(finding: &Finding) -> Option<(&str, Answer)> {
    let (limit, answer) = finding
        .evidence
        .rsplit_once(GETS)
        .filter(|_| finding.rule == "core-exceeded")?;
    // What may be allowed is no better than what is.
    Some((
        limit,
        if answer == Answer::Asked.name() {
            Answer::Asked
        } else {
            Answer::Allowed
        },
    ))
}

fn key(breach: &Breach) -> &'static str {
    if breach.limit.highest == Answer::Denied {
        "must_deny"
    } else {
        "must_ask"
    }
}

fn who(offender: &Offender) -> String {
    let title = harness::title(offender.harness);
    if let Some(part) = offender.part {
        return format!("the {} `{}` in {title}", part.kind.words(), part.name);
    }
    match (offender.agent, offender.project) {
        (Some(agent), _) => format!("`{}` in {title}", agent.name),
        (None, "") => format!("a session in {title}"),
        (None, project) => format!("a session in {title} ({project})"),
    }
}

fn past_limit(sink: &mut Sink, breach: &Breach) {
    let Breach {
        offender,
        limit,
        excess,
        because,
        additions,
    } = breach;
    let outcome = match (&excess.example, excess.answer) {
        (None, _) => "there are too many patterns to prove that it holds".to_owned(),
        (Some(example), Answer::Unknown) => format!("the answer to `{example}` can't be told"),
        (Some(example), answer) => format!("`{example}` is {}", answer.name()),
    };
    let message = format!(
        "`{}` has `{limit}`, but for {} {outcome}",
        key(breach),
        who(offender)
    );
    let line = because.map(Quote::text).filter(|text| !text.is_empty());
    let mut help = Addition::in_words(additions)
        .or(line.map(|line| format!("remove or narrow `{line}`")))
        .unwrap_or_else(|| "deny or ask it in the file that allows it".to_owned());
    if let Some(copy) = additions
        .iter()
        .find(|addition| addition.kind == AdditionKind::Map)
    {
        help = format!(
            "see that `{}` is a map, such as `{}`; then {help}",
            copy.place.join("."),
            copy.value
        );
    }
    if offender.agent.is_some_and(|agent| agent.role().is_some()) {
        help += ", and run `persona-audit sync`";
    }
    let evidence = format!("{} {limit}{GETS}{}", key(breach), excess.answer.name());
    let file = additions.first().map(|addition| addition.path.as_str());
    let finding = add(sink, offender, *because, file, &evidence, [message, help]);
    finding.example = excess.example.as_ref().map(Request::shown);
    finding.capability = Capability::of(limit.action);
    finding.additions = additions.to_vec();
    finding.fix = file.map(|file| {
        Fix::new(
            format!("add the limit on `{limit}` to {file}"),
            Edit::Additions(additions.to_vec()),
        )
    });
}

fn unapproved(sink: &mut Sink, offender: &Offender, autorun: &Autorun) {
    let message = format!(
        "{} starts `{}`, which `approved_autoruns` does not list",
        who(offender),
        autorun.target
    );
    let help = "remove it, or have it added to `core.approved_autoruns`".to_owned();
    add(
        sink,
        offender,
        Some(&autorun.quote),
        None,
        &format!("start {}", autorun.target),
        [message, help],
    );
}

/// At the line that is at fault; failing that at the agent, or in the `file` that lacks a line.
fn add<'s>(
    sink: &'s mut Sink,
    offender: &Offender,
    line: Option<&Quote>,
    file: Option<&str>,
    evidence: &str,
    [message, help]: [String; 2],
) -> &'s mut Finding {
    let (nothing, session) = (Text::default(), format!("{}{SESSION}", offender.project));
    // A generated file is not where a role is mended.
    let line = line.filter(|_| offender.agent.is_none_or(|agent| agent.role().is_none()));
    let at = match (line, offender.agent) {
        (Some(line), _) => Site::of(&line.source),
        (None, Some(agent)) => agent.site(),
        (None, None) => Site::file(file.unwrap_or(CONFIG_FILE), &nothing),
    };
    let name_of_part = offender
        .part
        .map(|part| format!("{}:{}", part.kind.name(), part.name));
    let own_file = offender
        .agent
        .map(|agent| &*agent.path)
        .or(offender.part.map(|part| &*part.source.path));
    let site = Site {
        path: SESSION,
        agent: offender
            .agent
            .map(|agent| agent.name.as_str())
            .or(name_of_part.as_deref()),
        owner: own_file.unwrap_or(&session),
        ..at.in_harness(offender.harness)
    };
    let finding = sink.add(
        site,
        &line.map_or(0..0, |line| line.span.clone()),
        evidence,
        message,
        help,
    );
    finding.path = at.path.to_owned();
    if name_of_part.is_some() {
        (finding.agent, finding.component) = (None, name_of_part);
    }
    finding
}

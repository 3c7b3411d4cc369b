//! The six ways in which a role, its lock record and an output can disagree.

use super::{
    Drift, DriftState, Rule, Sink, Step, Subject,
    example::{AGENT, PLAIN_ROLE, ROLE, SYNC},
    shell_word,
};
use crate::{document, model::Severity, snapshot::textdiff};

pub const IDS: [&str; 6] = [
    STALE_OUTPUT.id,
    HAND_EDITED.id,
    DRIFT_CONFLICT.id,
    MISSING_OUTPUT.id,
    ORPHAN_OUTPUT.id,
    STALE_LOCK.id,
];

const EDIT_ROLE: Step = Step::Append(ROLE, "Keep each comment short.");
const EDIT_OUTPUT: Step = Step::Append(AGENT, "Start with the tests.");
const SYNC_AND_ADD: &str = "run `persona-audit sync`, then `git add` what it changed";

pub const STALE_OUTPUT: Rule = Rule {
    id: "stale-output",
    severity: Severity::Error,
    summary: "A role changed, and its output was not compiled again.",
    explanation: "The file is still what `sync` last wrote, so nothing is lost by writing it again.",
    example: &[PLAIN_ROLE, SYNC, Step::Commit, EDIT_ROLE],
    remedy: &[SYNC],
    check: |subject, sink| report(subject, sink, &[DriftState::Stale]),
};

pub const HAND_EDITED: Rule = Rule {
    id: "hand-edited",
    severity: Severity::Error,
    summary: "An output was edited by hand, or a file that `sync` never wrote is in its place.",
    explanation: "The edit reaches one harness only. A formatter's restyling is not an edit, as long as the harness reads the \
                  same keys and the same words.",
    example: &[PLAIN_ROLE, SYNC, Step::Commit, EDIT_OUTPUT],
    remedy: &[Step::Run("adopt .claude/agents/reviewer.md")],
    check: |subject, sink| {
        report(
            subject,
            sink,
            &[DriftState::HandEdited, DriftState::InTheWay],
        )
    },
};

pub const DRIFT_CONFLICT: Rule = Rule {
    id: "drift-conflict",
    severity: Severity::Error,
    summary: "A role and its output both changed.",
    explanation: "`adopt` merges the two changes into the role; `sync --force` keeps only the role's.",
    example: &[PLAIN_ROLE, SYNC, Step::Commit, EDIT_ROLE, EDIT_OUTPUT],
    remedy: &[Step::Run("sync --force")],
    check: |subject, sink| report(subject, sink, &[DriftState::Conflict]),
};

pub const MISSING_OUTPUT: Rule = Rule {
    id: "missing-output",
    severity: Severity::Error,
    summary: "A role has no output for one of its targets.",
    explanation: "A team that generates outputs locally can list them in a committed `.gitignore`; they are then not missed.",
    example: &[PLAIN_ROLE],
    remedy: &[SYNC],
    check: |subject, sink| report(subject, sink, &[DriftState::Missing]),
};

pub const ORPHAN_OUTPUT: Rule = Rule {
    id: "orphan-output",
    severity: Severity::Error,
    summary: "An output is still there, though its role or target is gone.",
    explanation: "The harness goes on loading it. To keep the file as a hand-written agent, delete the role's lock record instead.",
    example: &[PLAIN_ROLE, SYNC, Step::Commit, Step::Remove(ROLE)],
    remedy: &[SYNC],
    check: |subject, sink| {
        report(
            subject,
            sink,
            &[DriftState::Orphan, DriftState::EditedOrphan],
        )
    },
};

pub const STALE_LOCK: Rule = Rule {
    id: "stale-lock",
    severity: Severity::Error,
    summary: "The outputs are right, but the lock record is absent or differs.",
    explanation: "Without a true record, the next change to the role could not be told from a hand edit.",
    example: &[
        PLAIN_ROLE,
        SYNC,
        Step::Commit,
        Step::Remove(".personas/.lock/reviewer.json"),
    ],
    remedy: &[SYNC],
    check: |subject, sink| report(subject, sink, &[DriftState::StaleLock]),
};

fn report(subject: &Subject, sink: &mut Sink, states: &[DriftState]) {
    let Subject::Drift(drift) = subject else {
        return;
    };
    if !states.contains(&drift.state) {
        return;
    }
    let (mut message, help) = words(drift);
    if !drift.widened.is_empty() {
        message += &format!("; it grants {}, which the role does not", drift.widened);
    }
    let (diff, line) = match drift.state {
        // What the edit did to a fresh compile; otherwise, what `sync` would do to the file.
        DriftState::HandEdited | DriftState::Conflict | DriftState::InTheWay => {
            textdiff::diff(drift.fresh, drift.found)
        }
        _ => textdiff::diff(drift.found, drift.fresh),
    };
    let within = document::lines(&drift.site.text[drift.region.clone()])
        .take(line)
        .last();
    let at = drift.region.start + within.map_or(0, |(start, _)| start);
    let finding = sink.add(drift.site, &(at..at), drift.evidence, message, help);
    finding.capability = drift.widened.worst();
    finding.excerpt = None;
    finding.diff = Some(diff).filter(|diff| !diff.is_empty());
}

fn words(drift: &Drift) -> (String, String) {
    let (role, path) = (drift.site.owner, shell_word(drift.site.path));
    let flag = if drift.widened.is_empty() {
        ""
    } else {
        " --allow-widening"
    };
    let adopt = format!(
        "keep the edit with `persona-audit adopt{flag} {path}`, or drop it with `persona-audit sync --force`; then `git add` the result"
    );
    match drift.state {
        DriftState::Stale => (format!("out of date: {role} or the configuration has changed"), SYNC_AND_ADD.to_owned()),
        DriftState::HandEdited => (format!("edited by hand, but it is generated from {role}"), adopt),
        DriftState::Conflict => (format!("edited by hand while {role} changed too"), adopt),
        DriftState::InTheWay => (
            format!("{role} compiles to this path, and a file that `sync` did not write is in the way"),
            format!("make the role from the file with `persona-audit import --force {path}`, or replace the file with `persona-audit sync --force`"),
        ),
        DriftState::Missing => (format!("{role} has no output here"), SYNC_AND_ADD.to_owned()),
        DriftState::Orphan => ("no role compiles to this any more".to_owned(), SYNC_AND_ADD.to_owned()),
        DriftState::EditedOrphan => (
            "no role compiles to this any more, and it was edited by hand".to_owned(),
            "remove it with `persona-audit sync --force`, or keep it as a hand-written agent by deleting its lock record".to_owned(),
        ),
        DriftState::StaleLock if drift.found.is_empty() => (format!("{role} has no lock record"), SYNC_AND_ADD.to_owned()),
        DriftState::StaleLock if drift.fresh.is_empty() => ("this lock record has no role".to_owned(), SYNC_AND_ADD.to_owned()),
        DriftState::StaleLock => (format!("this lock record does not match {role}"), SYNC_AND_ADD.to_owned()),
    }
}

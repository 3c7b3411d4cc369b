//! The six ways in which a role, its lock record and an output can disagree.

use super::{
    example::{AGENT, PLAIN_ROLE, ROLE, SYNC, Step},
    rule::Rule,
    sink::{Sink, shell_word},
    subject::{Drift, DriftState, Subject},
};
use crate::{
    compile::Lock,
    document,
    harness::{self, examples},
    model::{Edit, Fix, Severity},
    snapshot::textdiff,
};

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
    remedy: &[Step::Run(examples::ADOPT_AGENT)],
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
    summary: "A role and its output both changed, or the output holds a merge conflict.",
    explanation: "`adopt` merges the two changes into the role; `sync --force` keeps only the role's. After a merge, \
                  settle the role, and `sync` writes over the conflicts that git left in its outputs.",
    example: &[PLAIN_ROLE, SYNC, Step::Commit, EDIT_ROLE, EDIT_OUTPUT],
    remedy: &[Step::Run(examples::OVERWRITE_AGENT)],
    check: |subject, sink| report(subject, sink, &[DriftState::Conflict, DriftState::Unmerged]),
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
    explanation: "The harness goes on loading it. To keep the file as a hand-written agent, `eject` its role.",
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
    severity: Severity::Warning,
    summary: "The outputs are right, but the lock record is absent or differs.",
    explanation: "Nothing is at stake yet. But without a true record, the next change to the role could not be told from a hand edit.",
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
        // Digests tell a reader nothing.
        DriftState::StaleLock => (String::new(), 1),
        // What the edit did to a fresh compile; otherwise, what `sync` would do to the file.
        DriftState::HandEdited
        | DriftState::Conflict
        | DriftState::Unmerged
        | DriftState::InTheWay => textdiff::diff(drift.fresh, drift.found),
        _ => textdiff::diff(drift.found, drift.fresh),
    };
    let within = document::lines(&drift.site.text[drift.region.clone()])
        .take(line)
        .last();
    let at = drift.region.start + within.map_or(0, |(start, _)| start);
    let finding = sink.add(drift.site, &(at..at), drift.evidence, message, help);
    finding.capability = drift.widened.worst();
    if matches!(
        drift.state,
        DriftState::Stale | DriftState::StaleLock | DriftState::Orphan
    ) {
        finding.fix = Some(Fix::new(
            "sync its role, unless that widens access",
            Edit::Sync,
        ));
    }
    finding.excerpt = None;
    finding.diff =
        Some(crate::document::secrets::masked(&diff).into_owned()).filter(|diff| !diff.is_empty());
}

fn words(drift: &Drift) -> (String, String) {
    let (role, path) = (drift.site.owner, shell_word(drift.site.path));
    // Naming a file that all roles share would force every one of them.
    let harness = drift.site.harness.and_then(harness::named);
    let is_shared = harness.is_some_and(|harness| harness.output_entry("").is_some());
    let own_path = if is_shared {
        shell_word(role)
    } else {
        path.clone()
    };
    let flag = if drift.widened.is_empty() {
        ""
    } else {
        " --allow-widening"
    };
    let adopt = format!("`persona-audit adopt{flag} {path}`");
    let force = format!("`persona-audit sync --force {own_path}`");
    let keep_or_drop =
        format!("keep the edit with {adopt}, or drop it with {force}; then `git add` the result");
    let sync = format!(
        "run `persona-audit sync {own_path}`, or `persona-audit sync` for every role; then `git add` what it changed"
    );
    let no_role = "no role compiles to this any more";
    match drift.state {
        DriftState::Stale => (
            format!("out of date: {role} or the configuration has changed"),
            sync,
        ),
        DriftState::HandEdited => (
            format!("edited by hand, but it is generated from {role}"),
            keep_or_drop,
        ),
        DriftState::Conflict => (
            format!("edited by hand while {role} changed too"),
            keep_or_drop,
        ),
        DriftState::Unmerged => (
            format!("a merge conflict is left in this output of {role}"),
            format!(
                "settle the role, then run `persona-audit sync {own_path}`; if that spares a hand edit here, \
                 make it in the role and run {force}"
            ),
        ),
        DriftState::InTheWay => (
            format!(
                "{role} compiles to this path, and a file that `sync` did not write is in the way"
            ),
            format!(
                "make the role from the file with `persona-audit import --force {path}`, or replace the file with {force}"
            ),
        ),
        DriftState::Missing => (format!("{role} has no output here"), sync),
        DriftState::Orphan if Lock::at(role).is_some() => (
            no_role.to_owned(),
            format!(
                "{sync}; or keep it as a hand-written agent with `persona-audit eject {}`",
                shell_word(role)
            ),
        ),
        DriftState::Orphan => (no_role.to_owned(), sync),
        DriftState::EditedOrphan => (
            format!("{no_role}, and it was edited by hand"),
            format!(
                "remove it with {force}, or keep it as a hand-written agent by deleting its lock record"
            ),
        ),
        DriftState::StaleLock if role == drift.site.path => (
            "this lock record has no role; `persona-audit sync` removes it".to_owned(),
            sync,
        ),
        DriftState::StaleLock if drift.found.is_empty() => (
            format!("{role} has no lock record; `persona-audit sync` writes it"),
            sync,
        ),
        DriftState::StaleLock => (
            format!("this lock record is behind {role}; `persona-audit sync` writes it again"),
            sync,
        ),
    }
}

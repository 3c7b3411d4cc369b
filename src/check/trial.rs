//! The engine over files that are not written yet, and the proof that a fix must pass.

use super::{
    access_changes::Extent, additions::added, assessment::Assessment, engine::Engine,
    inventory::AutorunRow, judge::Judge, references::Finder, step::Step, view::View,
};
use crate::{
    access::{Autorun, Direction},
    document::{self, MAX_COLLECTION_BYTES, Replacement, Text, secrets},
    error::Result,
    model::{Edit, Finding},
    rules,
    snapshot::{Content, File, Overlay, Snapshot},
};
use std::{collections::BTreeMap, sync::Arc};

/// Assesses one work tree under many overlays, each at the cost of what differs.
#[derive(Default)]
pub struct Trial {
    engine: Engine,
    finder: Finder,
}

type Edited = BTreeMap<Arc<str>, Vec<u8>>;

/// A fix that has passed.
pub struct Proved {
    /// The new bytes, by each file's real path.
    pub files: Edited,
    pub after: Arc<Assessment>,
}

/// Why a fix is withheld, in words that follow "because".
pub type Objection = String;

impl Trial {
    pub fn assess(&self, view: &View, overlay: &Overlay) -> Result<Arc<Assessment>> {
        let snapshot = view.snapshot.overlaid(overlay, &*view.discovery);
        let references = Arc::new(self.finder.find(&snapshot, &view.discovery)?);
        Ok(Arc::new(self.engine.assess(View {
            snapshot,
            references,
            ..view.clone()
        })))
    }

    /// Tries the finding's fix on `before`.
    pub fn prove(
        &self,
        before: &Arc<Assessment>,
        finding: &Finding,
    ) -> Result<Result<Proved, Objection>> {
        let files = match edited(before.snapshot(), finding) {
            Ok(edited) => edited,
            Err(objection) => return Ok(Err(objection)),
        };
        let held = files
            .iter()
            .map(|(path, bytes)| (path.clone(), Some(File::holding(bytes))));
        let overlay = held.collect();
        let after = self.assess(&before.view, &overlay)?;
        let is_like = |other: &Finding| offence(other) == offence(finding);
        let objection = if count(&after, is_like) >= count(before, is_like) {
            Some("it would not settle the finding".to_owned())
        } else if count(&after, breaks_file) > count(before, breaks_file) {
            Some("it would break the file".to_owned())
        } else {
            rises(before, &after)
                .into_iter()
                .find(|rise| !only_loses_credential(rise, before, finding))
                .map(|rise| rise.objection)
        };
        Ok(objection.map_or(Ok(Proved { files, after }), Err))
    }
}

fn edited(snapshot: &Snapshot, finding: &Finding) -> Result<Edited, Objection> {
    let replaced = |bytes: &[u8], replacements: &[Replacement]| {
        document::replaced(bytes, replacements).ok_or("the file is not whole text")
    };
    let mut files = Edited::new();
    match finding.fix.as_ref().map(|fix| &fix.edit) {
        Some(Edit::Spans(replacements)) => {
            let bytes = replaced(&bytes_at(snapshot, &finding.path)?, replacements)?;
            files.insert(snapshot.real_path(&finding.path).into(), bytes);
        }
        Some(Edit::Variable(spans, reference)) => {
            let replacements: Vec<_> = spans
                .iter()
                .map(|span| Replacement::new(span.clone(), reference))
                .collect();
            let bytes = replaced(&bytes_at(snapshot, &finding.path)?, &replacements)?;
            files.insert(snapshot.real_path(&finding.path).into(), bytes);
        }
        Some(Edit::Additions(additions)) => {
            for addition in additions {
                let path = snapshot.real_path(&addition.path);
                let bytes = files
                    .remove(path)
                    .map_or_else(|| bytes_at(snapshot, &addition.path), Ok)?;
                let (old, _) = Text::decode(&bytes);
                let new =
                    added(&old, addition).ok_or_else(|| format!("{path} has no place for it"))?;
                files.insert(
                    path.into(),
                    replaced(&bytes, &Replacement::by_line(&old, &new))?,
                );
            }
        }
        Some(Edit::Sync) | None => return Err("it takes `persona-audit sync`".to_owned()),
    }
    Ok(files)
}

/// Empty if there is no such file.
fn bytes_at(snapshot: &Snapshot, path: &str) -> Result<Vec<u8>, Objection> {
    match snapshot.get(path) {
        None => Ok(Vec::new()),
        Some(File {
            content: Content::Blob(_),
            ..
        }) => Err(format!("{path} is not checked out")),
        Some(file) => snapshot
            .store
            .read(&file, MAX_COLLECTION_BYTES)
            .map_err(|error| format!("{path} can't be read: {error}")),
    }
}

/// An autorun whose credential became a variable is another command line, but starts what it did.
fn only_loses_credential(rise: &Rise, before: &Assessment, finding: &Finding) -> bool {
    let edit = finding.fix.as_ref().map(|fix| &fix.edit);
    let (Some(autorun), Some(Edit::Variable(spans, reference))) = (&rise.autorun, edit) else {
        return false;
    };
    let (text, _) = Text::decode(&bytes_at(before.snapshot(), &finding.path).unwrap_or_default());
    let Some(credential) = spans.first().and_then(|span| text.get(span.clone())) else {
        return false;
    };
    let restored = autorun.target.replace(reference, credential);
    let is_same = |old: &AutorunRow| {
        old.path == autorun.quote.path()
            && old.answer >= autorun.answer
            && old.target == secrets::masked(&restored)
    };
    before.autoruns().iter().any(is_same)
}

/// A file that does not load has one finding at a time, for its first cause, which only the message tells.
fn offence(finding: &Finding) -> (&str, &str, &str) {
    let cause = if finding.evidence.is_empty() {
        &finding.message
    } else {
        &finding.evidence
    };
    (finding.rule, &finding.path, cause)
}

fn count(assessment: &Assessment, is_counted: impl Fn(&Finding) -> bool) -> usize {
    assessment
        .findings()
        .iter()
        .filter(|finding| is_counted(finding))
        .count()
}

/// Other new findings were there all along, and the fix only lets them be seen.
fn breaks_file(finding: &Finding) -> bool {
    finding.loses_file || rules::BREAKAGES.contains(&finding.rule)
}

/// Something that is, or may be, let through that was not before.
pub struct Rise {
    /// The file that defines the actor, unless that is a session.
    pub owner: Option<Arc<str>>,
    pub objection: Objection,
    /// What it starts, if the rise is that.
    autorun: Option<Autorun>,
}

pub fn rises(before: &Arc<Assessment>, after: &Arc<Assessment>) -> Vec<Rise> {
    let step = Step::between(before, after);
    let mut rises = Vec::new();
    for found in step.changes() {
        let objection = match (found.change.direction, found.change.example()) {
            (Direction::Narrower, _) => continue,
            (_, Some(example)) => format!("it would let {} {example}", found.actor.name()),
            (_, None) => format!("it may widen the access of {}", found.actor.name()),
        };
        rises.push(Rise {
            owner: found.holder.map(|holder| holder.agent().path.clone()),
            objection,
            autorun: found.change.start.map(|start| start.autorun),
        });
    }
    // A role is no actor, so its own gains are in no change.
    for (holder, gained) in step.capabilities_gained() {
        let objection = format!("it would give `{}` {gained}", holder.name);
        rises.push(Rise {
            owner: Some(holder.agent().path.clone()),
            objection,
            autorun: None,
        });
    }
    rises
}

/// The findings of `now` in the wanted files, with what the hook would say of their change from `earlier`.
pub fn findings_in(
    now: &Arc<Assessment>,
    earlier: Option<&Arc<Assessment>>,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Finding> {
    let judge = Judge::today(now.config());
    let standing = now
        .findings()
        .iter()
        .filter(|finding| is_wanted(&finding.path));
    let mut findings: Vec<Finding> = standing
        .filter_map(|finding| judge.apply(finding))
        .collect();
    if let Some(earlier) = earlier {
        let step = Step::between(earlier, now);
        let new = step.judge(judge.day, Extent::Rises).verdict.findings;
        findings
            .extend(new.into_iter().filter(|finding| {
                rules::is_about_change(finding.rule) && is_wanted(&finding.path)
            }));
    }
    findings
}

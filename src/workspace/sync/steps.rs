//! Writes the plans. Records are written last and removed last, so the next run finishes whatever
//! an interrupted one began.

use super::{
    job::Action,
    plan::{Change, Plan},
};
use crate::workspace::writer::Writer;
use crate::{
    compile::LOCK_FOLDER,
    document::{MAX_COLLECTION_BYTES, Text, conflict},
    error::{Error, Result},
    harness::{Edits, HARNESSES, SharedFormat},
    model::ROLE_FOLDER,
    snapshot::{Revision, Snapshot},
    workspace::files::{bytes_at, is_committed},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

pub struct Step {
    pub action: Action,
    pub path: String,
    /// `None` to remove the file.
    pub bytes: Option<Vec<u8>>,
}

impl Step {
    fn new(path: &str, bytes: Option<Vec<u8>>) -> Self {
        let action = match bytes {
            Some(_) => Action::Write,
            None => Action::Remove,
        };
        Self {
            action,
            path: path.to_owned(),
            bytes,
        }
    }
}

pub fn of(plans: &[Plan], snapshot: &Snapshot) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    let mut shared: BTreeMap<&str, (&SharedFormat, Edits)> = BTreeMap::new();
    for plan in plans {
        for Change { file, text, .. } in &plan.changes {
            if let Some((entry, format)) = file.entry.as_ref().zip(file.harness.shared_format()) {
                let (_, edits) = shared.entry(&file.path).or_insert((format, Edits::new()));
                edits.insert(entry.clone(), text.clone());
                continue;
            }
            let mut step = Step::new(&file.path, text.clone().map(String::into_bytes));
            let is_successor = |other: &Change| {
                other.text.is_some() && other.file.harness.id() == file.harness.id()
            };
            if text.is_none() && plan.changes.iter().any(is_successor) {
                step.action = Action::Move;
            }
            steps.push(step);
        }
    }
    for (path, (format, entries)) in shared {
        steps.push(shared_step(path, format, &entries, snapshot)?);
    }
    // A file goes only after its successor is there.
    steps.sort_by_key(|step| step.bytes.is_none());
    for plan in plans {
        if let Some(record) = &plan.record {
            let bytes = record
                .as_ref()
                .map(|lock| lock.to_text(plan.job.project).into_bytes());
            steps.push(Step::new(&plan.job.record_path(), bytes));
        }
    }
    Ok(steps)
}

fn shared_step(
    path: &str,
    format: &SharedFormat,
    entries: &Edits,
    snapshot: &Snapshot,
) -> Result<Step> {
    let (text, _) = Text::decode(&bytes_at(snapshot, path)?.unwrap_or_default());
    // The sides of a conflict differ only in entries that are now replaced.
    let ours = conflict::sides(&text).map(|[ours, _]| ours);
    let edited = (format.edit)(ours.as_deref().unwrap_or(&text), entries)
        .map_err(|fault| fault.into_error(path, &text))?;
    let bytes = text.encode_like(&edited);
    if bytes.len() > MAX_COLLECTION_BYTES {
        let limit = MAX_COLLECTION_BYTES >> 20;
        let message = format!("{path} would be past the limit of {limit} MiB");
        return Err(Error::new(message).help("shorten the roles, or drop that target from some"));
    }
    Ok(Step::new(path, (edited != format.empty).then_some(bytes)))
}

/// Copies each file that is about to go, unless a role or the last commit can give it back.
pub fn save_work(
    plans: &[Plan],
    snapshot: &Snapshot,
    head: Option<&Revision>,
    writer: &Writer,
) -> Result<Vec<(String, PathBuf)>> {
    let changes = plans.iter().flat_map(|plan| &plan.changes);
    let at_stake: BTreeSet<&str> = changes
        .filter(|change| change.may_hold_work)
        .map(|change| change.file.path.as_str())
        .collect();
    let paths: Vec<&str> = at_stake
        .into_iter()
        .filter(|path| !is_committed(snapshot, head, path))
        .collect();
    writer.save(&paths)
}

pub fn carry_out(steps: &[Step], plans: &[Plan], writer: &Writer) -> Result<()> {
    let outputs = HARNESSES.iter().map(|harness| harness.output_path("x"));
    let own: Vec<String> = outputs
        .chain([LOCK_FOLDER, ROLE_FOLDER].map(str::to_owned))
        .collect();
    let projects: BTreeSet<&str> = plans.iter().map(|plan| plan.job.project).collect();
    let in_projects = projects
        .iter()
        .flat_map(|project| own.iter().map(move |path| format!("{project}{path}")));
    writer.sweep_beside(in_projects.chain(plans.iter().map(|plan| plan.job.owner())));
    for Step { path, bytes, .. } in steps {
        let done = match bytes {
            Some(bytes) => writer.write(path, bytes),
            None => writer.remove(path),
        };
        done.map_err(|error| {
            error.help("nothing was lost; mend the cause and run `persona-audit sync` again")
        })?;
    }
    for Plan { job, .. } in plans
        .iter()
        .filter(|plan| plan.record.is_some() || plan.has_new_fluff)
    {
        if !job.files().iter().any(|file| job.spares(file)) {
            writer.drop_synced_copies(job.project, job.slug);
        }
        if let Some(agent) = job.agent {
            writer.keep_synced_copy(job.project, job.slug, &agent.text);
        }
    }
    Ok(())
}

//! What is to be done for one role.

use super::job::Job;
use crate::workspace::writer::Writer;
use crate::{
    check::{Assessment, OutputFile},
    compile::{Compiled, Lock},
    error::{Error, Result},
    model::sha256,
    workspace::files::record_of,
};
use rustc_hash::FxHashMap;
use std::path::PathBuf;

pub struct Plan<'a> {
    pub job: &'a Job<'a>,
    pub changes: Vec<Change<'a>>,
    /// The record as it is now.
    pub stored: Option<Lock>,
    /// If the record changes: the new one, or `None` to remove it.
    pub record: Option<Option<Lock>>,
    pub has_new_fluff: bool,
}

pub struct Change<'a> {
    pub file: &'a OutputFile,
    /// `None` to remove it.
    pub text: Option<String>,
    /// Whether what is there may hold something that no role would give back.
    pub may_hold_work: bool,
}

impl<'a> Plan<'a> {
    pub fn new(job: &'a Job<'a>, assessment: &Assessment) -> Self {
        let compiled = job.compile();
        let stored = record_of(assessment.snapshot(), job.project, job.slug);
        let (spared, free): (Vec<_>, Vec<_>) =
            job.files().iter().partition(|file| job.spares(file));
        let changes = free
            .into_iter()
            .filter_map(|file| change(file, compiled.as_ref(), stored.as_ref()))
            .collect();
        let record = match &compiled {
            Some(compiled) => {
                let mut record = Lock::of(compiled);
                // `adopt` needs to know what each of these was edited from.
                for file in &spared {
                    record.keep_entry(&file.path, stored.as_ref());
                }
                (stored.as_ref() != Some(&record)).then_some(Some(record))
            }
            None => spared.is_empty().then_some(None),
        };
        Self {
            job,
            changes,
            stored,
            record,
            has_new_fluff: false,
        }
    }

    /// Refuses a role whose files lie outside the repository, or of which links make two into one.
    pub fn check_places(
        &self,
        writer: &Writer,
        places: &mut FxHashMap<PathBuf, String>,
    ) -> Result<()> {
        if self.changes.is_empty() && self.record.is_none() {
            return Ok(());
        }
        writer.resolve(&self.job.record_path())?;
        for file in self.job.files() {
            let is_changed = |change: &Change| change.file.path == file.path;
            if file.entry.is_some() && !self.changes.iter().any(is_changed) {
                continue;
            }
            let other = places
                .entry(writer.resolve(&file.path)?)
                .or_insert_with(|| file.path.clone());
            if *other != file.path {
                let message = format!(
                    "{other} and {} are one file, through a symbolic link",
                    file.path
                );
                return Err(Error::new(message)
                    .help("replace the link with a real folder, or drop one of the two targets"));
            }
        }
        Ok(())
    }
}

fn change<'a>(
    file: &'a OutputFile,
    compiled: Option<&Compiled>,
    stored: Option<&Lock>,
) -> Option<Change<'a>> {
    let mut outputs = compiled.into_iter().flat_map(|compiled| &compiled.outputs);
    let fresh = outputs.find(|output| output.path == file.path);
    let recorded = stored
        .filter(|lock| lock.wrote(&file.path))
        .and_then(|lock| lock.digest_of(&file.path));
    let is_untouched =
        recorded.is_some() && recorded == file.text.as_ref().map(|text| sha256(text));
    // A file that a formatter restyled stays so until its meaning changes.
    let is_behind = fresh.is_some_and(|fresh| match &file.text {
        Some(found) => is_untouched && ***found != **fresh.text,
        None => true,
    });
    if file.state.is_none() && !is_behind {
        return None;
    }
    let is_there = file.text.is_some() || file.is_edited();
    Some(Change {
        file,
        text: fresh.map(|output| output.text.to_string()),
        may_hold_work: is_there && !is_untouched,
    })
}

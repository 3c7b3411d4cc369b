//! Applies the fixes that pass their proof. All are worked out in memory before any is written.

use super::{
    sync::{SyncOptions, sync},
    writer::Writer,
};
use crate::{
    check::{self, Assessment, Judge, Objection, Trial, WorkTree},
    document::MAX_COLLECTION_BYTES,
    error::{Error, Result},
    model::{Edit, Finding, Paths},
    snapshot::{File, Overlay, Snapshot},
};
use rustc_hash::FxHashSet;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

#[derive(Default)]
pub struct Fixed {
    pub applied: Vec<Finding>,
    pub withheld: Vec<(Finding, Objection)>,
    pub files: Vec<FileChange>,
    /// Each file that lost a credential, and where its copy is.
    pub saved: Vec<(String, PathBuf)>,
}

/// `None` stands for no file.
pub struct FileChange {
    pub path: Arc<str>,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

type Contents = BTreeMap<Arc<str>, Option<Vec<u8>>>;

struct Fixer<'a> {
    trial: Trial,
    /// With every fix so far.
    now: Arc<Assessment>,
    edited: Contents,
    fixed: Fixed,
    paths: &'a Paths,
}

/// Fixes the findings at `paths`. It never touches the index.
pub fn fix(mut tree: WorkTree, writer: &Writer, dry_run: bool, paths: &Paths) -> Result<Fixed> {
    let trial = Trial::default();
    let start = trial.assess(&tree.view()?, &Overlay::new())?;
    let mut fixer = Fixer {
        trial,
        now: start.clone(),
        edited: Contents::new(),
        fixed: Fixed::default(),
        paths,
    };
    // One fix can clear the way for another that was withheld.
    while fixer.edit_files()? {}
    tree.overlay = overlay(&fixer.edited);
    let (roles, compiled) = fixer.compile_roles(&tree, writer)?;
    tree.overlay.clear();

    let edits = changes(start.snapshot(), fixer.edited)?;
    let outputs = changes(start.snapshot(), compiled)?;
    // A refusal comes before the first write.
    for edit in &edits {
        writer.resolve(&edit.path)?;
    }
    if !dry_run {
        // Outside a repository there is no folder for a copy that could not be committed later.
        if tree.repository.is_some() {
            fixer.fixed.saved = writer.save(&losing_credentials(&fixer.fixed.applied))?;
        }
        for FileChange { path, after, .. } in &edits {
            writer.write_durably(path, after.as_deref().unwrap_or_default())?;
        }
        if !roles.is_empty() {
            sync(
                &tree,
                writer,
                SyncOptions {
                    paths: &roles,
                    ..SyncOptions::default()
                },
            )?;
        }
    }
    Ok(Fixed {
        files: edits.into_iter().chain(outputs).collect(),
        ..fixer.fixed
    })
}

/// The file may hold the only copy of a credential that still works.
fn losing_credentials(applied: &[Finding]) -> Vec<&str> {
    let loses_one = |finding: &&Finding| {
        finding
            .fix
            .as_ref()
            .is_some_and(|fix| matches!(fix.edit, Edit::Variable(..)))
    };
    let paths: BTreeSet<&str> = applied
        .iter()
        .filter(loses_one)
        .map(|finding| &*finding.path)
        .collect();
    paths.into_iter().collect()
}

fn overlay(contents: &Contents) -> Overlay {
    let files = contents
        .iter()
        .map(|(path, bytes)| (path.clone(), bytes.as_deref().map(File::holding)));
    files.collect()
}

fn changes(start: &Snapshot, contents: Contents) -> Result<Vec<FileChange>> {
    let mut changes = Vec::new();
    for (path, after) in contents {
        let before = start
            .get(&path)
            .map(|file| start.store.read(&file, MAX_COLLECTION_BYTES));
        let before = before
            .transpose()
            .map_err(|error| Error::file("read", &*path, error))?;
        changes.push(FileChange {
            path,
            before,
            after,
        });
    }
    Ok(changes)
}

impl Fixer<'_> {
    /// The reported findings that have a fix, of `sync` or of the other kind.
    fn fixable(&self, by_sync: bool) -> impl Iterator<Item = Finding> {
        let judge = Judge::today(self.now.config());
        let has_fix = move |finding: &&Arc<Finding>| {
            finding
                .fix
                .as_ref()
                .is_some_and(|fix| (fix.edit == Edit::Sync) == by_sync)
        };
        let findings = self.now.findings().iter().filter(has_fix);
        findings
            .filter(|finding| self.paths.cover_finding(finding))
            .filter_map(move |finding| judge.apply(finding))
    }

    /// Tries each fix once, and says whether another round could do more.
    fn edit_files(&mut self) -> Result<bool> {
        let applied_before = self.fixed.applied.len();
        let mut passed_over = FxHashSet::default();
        self.fixed.withheld.clear();
        loop {
            // Each fix moves the spans of the rest, so the next comes from the newest findings.
            let next = self
                .fixable(false)
                .find(|finding| !passed_over.contains(&finding.fingerprint));
            let Some(finding) = next else {
                return Ok(self.fixed.applied.len() > applied_before && !passed_over.is_empty());
            };
            match self.trial.prove(&self.now, &finding)? {
                Ok(proved) => {
                    self.now = proved.after;
                    self.edited.extend(
                        proved
                            .files
                            .into_iter()
                            .map(|(path, bytes)| (path, Some(bytes))),
                    );
                    self.fixed.applied.push(finding);
                }
                Err(objection) => {
                    let sharers = self
                        .fixable(false)
                        .filter(|other| other.path == finding.path && other.fix == finding.fix);
                    passed_over.extend(sharers.map(|other| other.fingerprint));
                    self.fixed.withheld.push((finding, objection));
                }
            }
        }
    }

    /// The roles that can be compiled again with no rise, and what that writes.
    fn compile_roles(
        &mut self,
        tree: &WorkTree,
        writer: &Writer,
    ) -> Result<(Vec<String>, Contents)> {
        let mut waiting: BTreeMap<String, Finding> = BTreeMap::new();
        for finding in self.fixable(true) {
            waiting.entry(finding.owner.clone()).or_insert(finding);
        }
        while !waiting.is_empty() {
            let roles: Vec<String> = waiting.keys().cloned().collect();
            let synced = sync(
                tree,
                writer,
                SyncOptions {
                    dry_run: true,
                    paths: &roles,
                    ..SyncOptions::default()
                },
            )?;
            let contents: Contents = synced
                .contents
                .into_iter()
                .map(|(path, bytes)| (path.into(), bytes))
                .collect();
            let after = self.trial.assess(&self.now.view, &overlay(&contents))?;
            let rises = check::rises(&self.now, &after);
            let is_anyones = |rise: &check::Rise| {
                rise.owner
                    .as_ref()
                    .is_none_or(|owner| !roles.iter().any(|role| **role == **owner))
            };
            let objection = |role: &str| {
                let rise = rises
                    .iter()
                    .find(|rise| rise.owner.as_deref() == Some(role) || is_anyones(rise));
                let is_unsettled = after.findings().iter().any(|finding| {
                    finding.owner == role
                        && finding
                            .fix
                            .as_ref()
                            .is_some_and(|fix| fix.edit == Edit::Sync)
                });
                match rise {
                    Some(rise) => Some(rise.objection.clone()),
                    None => {
                        is_unsettled.then(|| "`persona-audit sync` holds the role back".to_owned())
                    }
                }
            };
            for role in &roles {
                if let Some(objection) = objection(role) {
                    self.fixed
                        .withheld
                        .extend(waiting.remove(role).map(|finding| (finding, objection)));
                }
            }
            if waiting.len() == roles.len() {
                self.fixed.applied.extend(waiting.into_values());
                return Ok((roles, contents));
            }
        }
        Ok(Default::default())
    }
}

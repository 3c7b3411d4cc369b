//! The files that a harness's file names, such as an agent's prompt. They can stand anywhere, so
//! they are looked up, not listed.

use super::{discovery::Discovery, memo::Memo, reader::Reader};
use crate::{
    document::MAX_FILE_BYTES,
    harness::{Input, Referred},
    model::Target,
    snapshot::{File, ReadError, Snapshot},
};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::{collections::BTreeMap, sync::Arc};

/// What a snapshot has at a path that a file names.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Found {
    Files(Vec<(Arc<str>, File)>),
    Missing,
    Ignored,
}

impl Found {
    pub fn read(&self, reader: &Reader) -> Referred {
        match self {
            Self::Files(files) => Referred::Files(
                files
                    .iter()
                    .map(|(path, file)| reader.source(path, file, MAX_FILE_BYTES))
                    .collect(),
            ),
            Self::Missing => Referred::Missing,
            Self::Ignored => Referred::Untracked,
        }
    }
}

/// For each file that names others, those.
pub type References = BTreeMap<Arc<str>, Vec<(String, Found)>>;

#[derive(Default)]
pub struct Finder(Memo<(Arc<str>, File, Target), Vec<String>>);

impl Finder {
    pub fn find(
        &self,
        snapshot: &Snapshot,
        discovery: &Discovery,
    ) -> Result<References, ReadError> {
        let reader = Reader {
            store: snapshot.store.clone(),
            ..Reader::default()
        };
        let mut jobs = Vec::new();
        for ((path, file), class) in snapshot
            .files
            .iter()
            .zip(discovery.classes(snapshot.files.keys()))
        {
            let referring = class
                .claims
                .iter()
                .filter_map(|claim| Some((*claim, claim.format.refers_to?)));
            jobs.extend(
                referring.map(|job| ((path.clone(), file.clone(), job.0.harness.id()), job)),
            );
        }
        let named = self.0.all(&jobs, |(path, file, _), (claim, refers_to)| {
            // A file that can't be read says so when it is loaded.
            let (source, _) = reader.source(path, file, claim.format.max_bytes);
            refers_to(&Input::new(claim.place(path), &source))
        });
        reader.missing.check()?;
        let mut references = References::new();
        for (((path, ..), _), named) in jobs.iter().zip(named) {
            for other in named.iter() {
                references
                    .entry(path.clone())
                    .or_default()
                    .push((other.clone(), look_up(snapshot, other, &reader)?));
            }
        }
        Ok(references)
    }
}

fn look_up(snapshot: &Snapshot, path: &str, reader: &Reader) -> Result<Found, ReadError> {
    let files = snapshot.at(path)?;
    if !files.is_empty() {
        return Ok(Found::Files(files));
    }
    let mut ignores = Vec::new();
    for end in [0]
        .into_iter()
        .chain(path.match_indices('/').map(|(slash, _)| slash + 1))
    {
        let found = snapshot.at(&format!("{}.gitignore", &path[..end]))?;
        ignores.extend(
            found
                .iter()
                .map(|(_, file)| (&path[..end], Arc::new(ignore_file(&reader.text(file).0)))),
        );
    }
    Ok(if is_ignored(&ignores, path) {
        Found::Ignored
    } else {
        Found::Missing
    })
}

pub fn ignore_file(text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new("");
    // Git skips a line that it can't parse, too.
    text.lines()
        .for_each(|line| drop(builder.add_line(None, line)));
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// `ignores` are each ignore file with its folder, outer ones first.
pub fn is_ignored(ignores: &[(&str, Arc<Gitignore>)], path: &str) -> bool {
    let deepest_first = ignores
        .iter()
        .rev()
        .filter(|(folder, _)| path.starts_with(folder));
    let mut verdicts = deepest_first
        .map(|(folder, ignore)| ignore.matched_path_or_any_parents(&path[folder.len()..], false));
    verdicts
        .find(|verdict| !verdict.is_none())
        .is_some_and(|verdict| verdict.is_ignore())
}

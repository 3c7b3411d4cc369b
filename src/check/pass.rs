//! One view on its way through the engine.

use super::{
    discovery::Class,
    membership::Claimed,
    reader::{Missing, Reader},
    view::View,
};
use crate::snapshot::File;
use std::sync::Arc;

/// A file as a job's input.
pub type Located = (Arc<str>, File);

pub struct Pass<'a> {
    pub view: &'a View,
    pub reader: Reader,
    /// Those that are to be read, in the order of their paths.
    pub files: Vec<(&'a Arc<str>, &'a File, Arc<Class>)>,
}

fn is_read(view: &View, path: &str) -> bool {
    let is_skipped = !view.terms.reads_excluded && view.terms.excludes(path);
    if is_skipped {
        tracing::debug!(path, "skipped: `exclude` covers it");
    }
    !is_skipped
}

impl<'a> Pass<'a> {
    pub fn new(view: &'a View, missing: &Missing) -> Self {
        let files = view.snapshot.files.iter();
        let files = files.map(|(path, file)| (path, file, view.discovery.classify(path)));
        Self {
            view,
            reader: Reader {
                store: view.snapshot.store.clone(),
                missing: missing.clone(),
            },
            files: files.filter(|(path, ..)| is_read(view, path)).collect(),
        }
    }

    /// The harnesses' claims on the files that are to be read.
    pub fn claims(&self) -> impl Iterator<Item = &'a Claimed> {
        self.view
            .references
            .claims
            .all
            .iter()
            .filter(|claimed| is_read(self.view, &claimed.path))
    }

    /// A job for each file for whose class `pick` gives something.
    pub fn jobs<T>(&self, pick: impl Fn(&Class) -> Option<T>) -> Vec<(Located, T)> {
        let picked = self
            .files
            .iter()
            .filter_map(|(path, file, class)| Some((pick(class)?, *path, *file)));
        picked
            .map(|(job, path, file)| ((path.clone(), file.clone()), job))
            .collect()
    }
}

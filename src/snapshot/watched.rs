//! The watched files of one state of the repository, and the way to look up any other.

use super::{
    disk::Disk,
    error::ReadError,
    file::{File, Watch},
    filters,
    links::{self, Follower, Layout},
    revision::Revision,
    store::Store,
};
use std::{collections::BTreeMap, path::Path, sync::Arc};

/// The watched files of one state of the repository, with symbolic links followed.
#[derive(Clone, Default)]
pub struct Snapshot {
    /// By path from the root, with `/` between folders.
    pub files: Arc<BTreeMap<Arc<str>, File>>,
    pub store: Store,
    pub(super) whole: Whole,
}

/// Where the files that are not listed can be looked up.
#[derive(Clone, Default)]
pub(super) enum Whole {
    #[default]
    Nowhere,
    /// A work tree, where files that git ignores exist too.
    Folder(Arc<Path>),
    Revision(Arc<Revision>),
}

/// One file, or those directly in one folder.
struct Just<'a>(&'a str);

impl Watch for Just<'_> {
    fn wants(&self, path: &str) -> bool {
        path == self.0
            || path
                .rsplit_once('/')
                .is_some_and(|(folder, _)| folder == self.0)
    }

    fn routes(&self, path: &str) -> bool {
        self.wants(path)
    }
}

impl Snapshot {
    pub fn has_same_files(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.files, &other.files) || self.files == other.files
    }

    /// Where a file that was reached through links stands in the tree; otherwise `path` itself.
    pub fn real_path<'a>(&'a self, path: &'a str) -> &'a str {
        let file = self.files.get(path);
        file.and_then(|file| file.real_path.as_deref())
            .unwrap_or(path)
    }

    /// A listed file; in a work tree, also one that git ignores.
    pub fn get(&self, path: &str) -> Option<File> {
        match (self.files.get(path), &self.whole) {
            (None, Whole::Folder(root)) => File::in_folder(root, path),
            (listed, _) => listed.cloned(),
        }
    }

    fn look<T>(&self, look: impl FnOnce(&dyn Layout) -> T) -> Option<T> {
        match &self.whole {
            Whole::Nowhere => None,
            Whole::Folder(root) => Some(look(&Disk::new(root))),
            Whole::Revision(revision) => Some(look(&**revision)),
        }
    }

    /// The file at `path`, or those directly in the folder there, whether or not they are listed.
    pub fn at(&self, path: &str) -> Result<Vec<(Arc<str>, File)>, ReadError> {
        let found = self.look(|layout| {
            let mut files = links::Files::new();
            Follower::new(layout).add(path.as_bytes(), &Just(path), &mut files)?;
            let mut files = Arc::new(files);
            if matches!(self.whole, Whole::Revision(_)) {
                filters::mark(&mut files, layout, &self.store, &Just(path))?;
            }
            Ok(Arc::unwrap_or_clone(files).into_iter().collect())
        });
        found.unwrap_or(Ok(Vec::new()))
    }

    /// Whether anything stands at `folder`. One that can't be looked at is taken to be there.
    pub fn has_folder(&self, folder: &str) -> bool {
        let folder = folder.trim_end_matches('/');
        let is_absent =
            |layout: &dyn Layout| matches!(layout.node(folder.as_bytes()), Ok(links::Node::Absent));
        let below = format!("{folder}/");
        folder.is_empty()
            || self.files.keys().any(|path| path.starts_with(&below))
            || self.look(is_absent) == Some(false)
    }
}

//! The work tree, the index or one commit, as paths and bytes. The only layer that knows git.

mod changes;
mod commits;
mod disk;
mod encoded;
mod error;
mod filters;
mod git_config;
mod links;
mod listing;
mod objects;
mod repository;
mod revision;
mod store;
#[cfg(all(test, unix))]
mod tests;
pub mod textdiff;
mod tree;

pub use commits::Commit;
pub use error::ReadError;
pub use git_config::PathSetting;
pub use git2::Oid;
pub use listing::Listing;
pub use repository::{PendingIndex, Repository, git};
pub use revision::Revision;
pub use store::Store;

use links::{Follower, Layout};
use std::{collections::BTreeMap, path::Path, sync::Arc};

/// Says which paths matter, so that no other file is listed or read.
pub trait Watch: Sync {
    fn wants(&self, path: &str) -> bool;

    /// Whether a link or submodule at `path` could hold, or be, a file that grants something.
    fn routes(&self, path: &str) -> bool;
}

/// Where a file's bytes are. Within one run, equal contents have equal bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    Blob(Oid),
    Disk(Arc<Path>),
    /// Why there are none to read.
    Unreachable(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct File {
    pub content: Content,
    /// The file itself is a symbolic link, which some harnesses skip.
    pub is_link: bool,
    /// Where it stands in the tree, if links lead to it.
    real_path: Option<Arc<str>>,
    /// `.gitattributes` hands it to a filter.
    is_filtered: bool,
}

impl File {
    fn new(content: Content) -> Self {
        Self {
            content,
            is_link: false,
            real_path: None,
            is_filtered: false,
        }
    }

    /// Whatever stands at a path that the user named, be it a pipe.
    pub fn on_disk(path: &Path) -> Self {
        Self::new(Content::Disk(path.into()))
    }

    fn blob(id: Oid) -> Self {
        Self::new(Content::Blob(id))
    }

    fn unreachable(why: &'static str) -> Self {
        Self::new(Content::Unreachable(why))
    }

    /// The file at `real`, as it is found by opening `shown`.
    fn reached(self, shown: &str, real: &[u8], is_link: bool) -> Self {
        let real = path_text(real);
        Self {
            is_link,
            real_path: (real != shown).then(|| real.into()),
            ..self
        }
    }
}

/// The watched files of one state of the repository, with symbolic links followed.
#[derive(Clone, Default)]
pub struct Snapshot {
    /// By path from the root, with `/` between folders.
    pub files: Arc<BTreeMap<Arc<str>, File>>,
    pub store: Store,
    whole: Whole,
}

/// Where the files that are not listed can be looked up.
#[derive(Clone, Default)]
enum Whole {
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
            Whole::Folder(root) => Some(look(&disk::Disk::new(root))),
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

/// Bytes that are not UTF-8 become `\xNN`, so that two names never turn into one.
fn path_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => bytes
            .utf8_chunks()
            .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
            .collect(),
    }
}

/// `base/relative` with `.` and `..` worked out; `None` if that leaves the root.
pub fn join(base: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = Vec::new();
    for part in base.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    (!relative.starts_with('/')).then(|| parts.join("/"))
}

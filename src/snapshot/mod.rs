//! The work tree, the index or one commit, as paths and bytes. The only layer that knows git.

mod commits;
mod disk;
mod listing;
mod objects;
mod repository;
mod revision;
mod settings;
pub mod textdiff;

pub use commits::Commit;
pub use git2::Oid;
pub use listing::Listing;
pub use repository::{PendingIndex, Repository, git};
pub use revision::Revision;
pub use settings::PathSetting;

use objects::Objects;
use std::{collections::BTreeMap, io::Read, path::Path, sync::Arc};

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
}

impl File {
    pub fn on_disk(path: &Path) -> Self {
        Self {
            content: Content::Disk(path.into()),
            is_link: false,
            real_path: None,
        }
    }

    fn blob(id: Oid) -> Self {
        Self {
            content: Content::Blob(id),
            is_link: false,
            real_path: None,
        }
    }

    fn unreachable(why: &'static str) -> Self {
        Self {
            content: Content::Unreachable(why),
            is_link: false,
            real_path: None,
        }
    }
}

const MAX_NESTED_LINKS: usize = 4;
const LEAVES_REPOSITORY: &str = "it is a symbolic link that leaves the repository";
const LEADS_NOWHERE: &str = "it is a symbolic link that leads to no file in the repository";
const IS_SUBMODULE: &str = "it is a submodule, whose files belong to another repository";

#[derive(Clone, Debug)]
pub enum ReadError {
    TooLarge {
        limit: usize,
    },
    /// Git does not have the object, as in a partial clone.
    Missing(Oid),
    Failed(String),
}

impl std::fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::TooLarge { limit } => write!(
                formatter,
                "it is larger than the limit of {} MiB",
                limit >> 20
            ),
            Self::Missing(id) => write!(formatter, "git object {id} is missing"),
            Self::Failed(why) => formatter.write_str(why),
        }
    }
}

impl From<ReadError> for crate::error::Error {
    fn from(error: ReadError) -> Self {
        Self::new(error.to_string())
            .help("fetch the missing objects with `git fetch --refetch`, or check the repository with `git fsck`")
    }
}

/// Reads the bytes of files.
#[derive(Clone, Default)]
pub struct Store(Option<Arc<Objects>>);

impl Store {
    pub fn read(&self, file: &File, limit: usize) -> Result<Vec<u8>, ReadError> {
        match (&file.content, &self.0) {
            (Content::Blob(id), Some(objects)) => objects.read(*id, Some(limit)),
            (Content::Blob(id), None) => Err(ReadError::Missing(*id)),
            (Content::Unreachable(why), _) => Err(ReadError::Failed((*why).to_owned())),
            (Content::Disk(path), _) => {
                let failed = |error: std::io::Error| ReadError::Failed(error.to_string());
                let file = std::fs::File::open(path).map_err(failed)?;
                // Room for most agents, which saves asking for the size.
                let mut bytes = Vec::with_capacity(16 << 10);
                file.take(limit as u64 + 1)
                    .read_to_end(&mut bytes)
                    .map_err(failed)?;
                if bytes.len() > limit {
                    Err(ReadError::TooLarge { limit })
                } else {
                    Ok(bytes)
                }
            }
        }
    }
}

/// The watched files of one state of the repository, with symbolic links followed.
#[derive(Clone, Default)]
pub struct Snapshot {
    /// By path from the root, with `/` between folders.
    pub files: Arc<BTreeMap<Arc<str>, File>>,
    pub store: Store,
    /// Set for a work tree, where files that git ignores exist too.
    root: Option<Arc<Path>>,
}

impl Snapshot {
    pub fn has_same_files(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.files, &other.files) || self.files == other.files
    }

    /// Where a file that was reached through links stands in the tree; otherwise `path` itself.
    #[allow(dead_code)]
    pub fn real_path<'a>(&'a self, path: &'a str) -> &'a str {
        let file = self.files.get(path);
        file.and_then(|file| file.real_path.as_deref())
            .unwrap_or(path)
    }

    /// A listed file; in a work tree, also one that git ignores.
    pub fn get(&self, path: &str) -> Option<File> {
        self.files
            .get(path)
            .cloned()
            .or_else(|| disk::file(self.root.as_ref()?, Path::new(path)))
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

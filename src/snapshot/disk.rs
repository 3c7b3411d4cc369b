//! The files on disk, as links are followed through them.

use super::{
    command::os_path,
    error::{IS_FORBIDDEN, ReadError},
    file::{Content, File, Watch, path_text},
    links::{Files, Follower, Layout, Names, Node, child},
    revision::names_below,
    store::Store,
    tree::Item,
};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs::FileType,
    io::{self, ErrorKind},
    path::{MAIN_SEPARATOR, Path},
    sync::Arc,
};
use tracing::debug;

const IS_SPECIAL: &str = "it is a pipe, a socket or a device, not a file";
pub(super) const IS_FAILING: &str = "the file system gave an error for it";

/// The files on disk, with what only the index knows of them.
pub(super) struct Disk<'a> {
    pub root: &'a Path,
    pub store: Store,
    /// Tracked files that a sparse checkout may leave out.
    pub sparse: BTreeMap<Vec<u8>, Item>,
    /// Links that git writes as text files, under `core.symlinks=false`.
    pub links_as_text: BTreeSet<&'a [u8]>,
}

fn is_absent(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidInput
    )
}

fn reason(path: &Path, error: &io::Error) -> &'static str {
    debug!(?path, %error, "could not be opened");
    match error.kind() {
        ErrorKind::PermissionDenied => IS_FORBIDDEN,
        _ => IS_FAILING,
    }
}

/// With `/` between folders.
pub(super) fn path_bytes(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    let unify = |&byte: &u8| match char::from(byte) {
        MAIN_SEPARATOR => b'/',
        _ => byte,
    };
    bytes.map(unify).collect()
}

impl<'a> Disk<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self {
            root,
            store: Store::default(),
            sparse: BTreeMap::new(),
            links_as_text: BTreeSet::new(),
        }
    }

    fn entries(&self, folder: &[u8]) -> Result<Vec<(Vec<u8>, FileType)>, &'static str> {
        let path = self.root.join(os_path(folder));
        let list = || -> io::Result<Vec<_>> {
            let mut entries = Vec::new();
            for entry in path.read_dir()? {
                let entry = entry?;
                if entry.file_name() != ".git" {
                    entries.push((entry.file_name().into_encoded_bytes(), entry.file_type()?));
                }
            }
            Ok(entries)
        };
        match list() {
            Err(error) if is_absent(&error) => Ok(Vec::new()),
            listed => listed.map_err(|error| reason(&path, &error)),
        }
    }

    /// The target as a path from the link, if it ends inside the root. It may be spelt as an absolute one.
    fn target_inside(&self, link: &[u8]) -> Option<Vec<u8>> {
        let real = self.root.join(os_path(link)).canonicalize().ok()?;
        let inside = real.strip_prefix(self.root.canonicalize().ok()?).ok()?;
        let to_root = b"../".repeat(memchr::memchr_iter(b'/', link).count());
        Some([b"./", &to_root[..], &path_bytes(inside)].concat())
    }

    /// Adds what git leaves out of its list: pipes, devices, and folders that can't be opened.
    /// It looks in `folders`, and in each folder below them that a harness reads.
    pub(super) fn add_unlisted(
        &self,
        mut folders: BTreeSet<Vec<u8>>,
        watch: &dyn Watch,
        files: &mut Files,
    ) {
        // A folder sorts before those in it, so none comes up twice.
        while let Some(folder) = folders.pop_first() {
            let shown = path_text(&folder);
            let entries = match self.entries(&folder) {
                Ok(entries) => entries,
                Err(why) if folder.is_empty() || watch.routes(&shown) => {
                    if !reports_below(files, &shown) {
                        let shown = if folder.is_empty() { "." } else { &shown };
                        files.insert(shown.into(), File::unreachable(why));
                    }
                    continue;
                }
                Err(why) => {
                    debug!(path = &*shown, why, "skipped: not watched");
                    continue;
                }
            };
            for (name, kind) in entries {
                if kind.is_file() || kind.is_symlink() {
                    continue;
                }
                let path = child(&folder, &name);
                let shown = path_text(&path);
                if !kind.is_dir() && watch.wants(&shown) {
                    files.insert(shown.into(), File::unreachable(IS_SPECIAL));
                } else if kind.is_dir() && !files.contains_key(&*shown) && watch.routes(&shown) {
                    folders.insert(path);
                }
            }
        }
    }
}

/// Whether something in `folder` is already known to be out of reach.
fn reports_below(files: &Files, folder: &str) -> bool {
    let prefix = format!("{folder}/");
    let from_here = files.range(Arc::from(prefix.as_str())..);
    from_here
        .take_while(|(path, _)| path.starts_with(&prefix))
        .any(|(_, file)| matches!(file.content, Content::Unreachable(_)))
}

impl Layout for Disk<'_> {
    fn node(&self, relative: &[u8]) -> Result<Node, ReadError> {
        let path = self.root.join(os_path(relative));
        Ok(match path.symlink_metadata() {
            Ok(found) if found.is_symlink() => Node::Link,
            Ok(found) if found.is_dir() => Node::Folder,
            Ok(found) if !found.is_file() => Node::Unreachable(IS_SPECIAL),
            Ok(_) if self.links_as_text.contains(relative) => Node::Link,
            Ok(_) => Node::File(File::on_disk(&path)),
            Err(error) if !is_absent(&error) => Node::Unreachable(reason(&path, &error)),
            Err(_) => match self.sparse.get(relative) {
                Some(item) => Node::from(*item),
                None if names_below(&self.sparse, relative).next().is_some() => Node::Folder,
                None => Node::Absent,
            },
        })
    }

    fn target(&self, link: &[u8]) -> Result<Vec<u8>, ReadError> {
        let path = self.root.join(os_path(link));
        match (path.read_link(), self.sparse.get(link)) {
            (Ok(target), _) => Ok(self.target_inside(link).unwrap_or(path_bytes(&target))),
            (Err(_), Some(item)) => self.store.link_target(&File::blob(item.id)),
            (Err(_), None) => self.store.link_target(&File::on_disk(&path)),
        }
    }

    fn names(&self, folder: &[u8]) -> Result<Names, ReadError> {
        Ok(self.entries(folder).map(|entries| {
            let mut names: BTreeSet<Vec<u8>> = entries.into_iter().map(|(name, _)| name).collect();
            names.extend(names_below(&self.sparse, folder).map(Vec::from));
            names.into_iter().collect()
        }))
    }
}

impl File {
    /// The file at `path` below `root`, if there is one. A link out of `root`, a pipe or a device
    /// is never opened.
    pub fn in_folder(root: &Path, path: &str) -> Option<Self> {
        let found = Follower::new(&Disk::new(root)).file(path.as_bytes());
        found.unwrap_or_else(|_| Some(Self::unreachable(IS_FAILING)))
    }
}

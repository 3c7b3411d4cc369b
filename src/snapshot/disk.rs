//! The work tree, or a plain folder.

use super::{
    Content, File, ReadError, Repository, Snapshot, Store, Watch,
    error::IS_FORBIDDEN,
    filters,
    links::{Files, Follower, IS_SUBMODULE, Layout, Names, Node, child},
    path_text,
    repository::{os_path, run, run_with_warnings},
    revision::names_below,
    tree::{Item, Kind},
};
use crate::error::Result;
use std::{
    collections::{BTreeMap, BTreeSet},
    fs::FileType,
    io::{self, ErrorKind},
    path::{MAIN_SEPARATOR, Path, PathBuf},
    sync::Arc,
};
use tracing::debug;

const IS_SPECIAL: &str = "it is a pipe, a socket or a device, not a file";
const IS_FAILING: &str = "the file system gave an error for it";

const RECORDS_PER_JOB: usize = 256;

/// The files on disk, with what only the index knows of them.
pub(super) struct Disk<'a> {
    root: &'a Path,
    store: Store,
    /// Tracked files that a sparse checkout may leave out.
    sparse: BTreeMap<Vec<u8>, Item>,
    /// Links that git writes as text files, under `core.symlinks=false`.
    links_as_text: BTreeSet<&'a [u8]>,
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
fn path_bytes(path: &Path) -> Vec<u8> {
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
    fn add_unlisted(&self, mut folders: BTreeSet<Vec<u8>>, watch: &dyn Watch, files: &mut Files) {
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

    fn snapshot(self, files: Arc<Files>) -> Snapshot {
        debug!(root = ?self.root, files = files.len(), "listed");
        Snapshot {
            files,
            store: self.store,
            whole: super::Whole::Folder(self.root.into()),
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

impl Snapshot {
    /// A folder outside any repository; its `.gitignore` files still apply.
    pub fn of_folder(root: &Path, watch: &dyn Watch) -> Self {
        let disk = Disk::new(root);
        let mut follower = Follower::new(&disk);
        let mut files = Files::new();
        let mut folders = BTreeSet::from([Vec::new()]);
        let mut walker = ignore::WalkBuilder::new(root);
        walker.hidden(false).require_git(false).parents(false);
        for entry in walker.build() {
            // A folder that can't be opened has come up by name before, and `add_unlisted` reports it.
            let Ok(entry) = entry.inspect_err(|error| debug!(%error, "could not be listed")) else {
                continue;
            };
            let path = path_bytes(entry.path().strip_prefix(root).unwrap_or(entry.path()));
            let shown = path_text(&path);
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                if watch.routes(&shown) {
                    folders.insert(path);
                }
            } else if (watch.wants(&shown) || entry.path_is_symlink() && watch.routes(&shown))
                && follower.add(&path, watch, &mut files).is_err()
            {
                files.insert(shown.into(), File::unreachable(IS_FAILING));
            }
        }
        disk.add_unlisted(folders, watch, &mut files);
        disk.snapshot(files.into())
    }
}

/// A line of `git ls-files -t --stage`.
struct Record<'a> {
    path: &'a [u8],
    /// `None` for an untracked path.
    kind: Option<Kind>,
    id: &'a [u8],
    is_sparse: bool,
}

impl<'a> Record<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        let (&tag, rest) = (line.first()?, line.get(2..)?);
        let (details, path) = match memchr::memchr(b'\t', rest).filter(|_| tag != b'?') {
            Some(tab) => (&rest[..tab], &rest[tab + 1..]),
            None => (&rest[..0], rest),
        };
        let mut details = details.split(|byte| *byte == b' ');
        let mode = details.next().filter(|mode| !mode.is_empty());
        Some(Self {
            // An untracked repository is listed as a folder.
            path: path.strip_suffix(b"/").unwrap_or(path),
            kind: mode.and_then(Kind::of),
            id: details.next().unwrap_or_default(),
            is_sparse: tag == b'S',
        })
    }
}

/// The folders that git warned it could not open.
fn unopened_folders(warnings: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    warnings.split(|byte| *byte == b'\n').filter_map(|line| {
        let rest = line.strip_prefix(b"warning: could not open directory '")?;
        Some(rest[..memchr::memmem::rfind(rest, b"/': ")?].to_vec())
    })
}

impl Repository {
    /// Tracked files, and untracked ones that git does not ignore. A file outside a sparse
    /// checkout is taken from the index.
    pub fn work_tree(&self, watch: &dyn Watch) -> Result<Snapshot> {
        let root = self.root()?;
        let mut command = super::git(root, ["ls-files", "-z", "-t", "--stage", "--cached"]);
        command.args(["--others", "--exclude-standard"]);
        let (listed, warnings) = run_with_warnings(command)?;
        let lines = listed.split(|byte| *byte == 0);
        let records: Vec<Record> = lines.filter_map(Record::parse).collect();
        let disk = self.disk(root, &records)?;

        let jobs: Vec<&[Record]> = records.chunks(RECORDS_PER_JOB).collect();
        let mut files = Files::new();
        for found in crate::parallel::map(&jobs, |records| watched(&disk, records, watch)) {
            files.extend(found?);
        }
        let mut folders: BTreeSet<Vec<u8>> = unopened_folders(&warnings).collect();
        folders.insert(Vec::new());
        // Each project's own folder, where the harness folders stand.
        for (path, file) in &files {
            let project = path.rfind("/.").map_or("", |at| &path[..at]);
            if file.real_path.is_none() && !folders.contains(project.as_bytes()) {
                folders.insert(project.into());
            }
        }
        disk.add_unlisted(folders, watch, &mut files);
        let mut files = Arc::new(files);
        filters::mark(&mut files, &disk, &disk.store, watch)?;
        Ok(disk.snapshot(files))
    }

    fn writes_links(&self) -> Result<bool> {
        let question = ["config", "--type=bool", "--default=true", "core.symlinks"];
        Ok(self.output(&question)?.starts_with(b"true"))
    }

    /// The links that git has checked out as text files. Writing to one would change its target.
    pub fn links_as_text(&self) -> Result<Vec<PathBuf>> {
        if self.writes_links()? {
            return Ok(Vec::new());
        }
        let root = self.root()?;
        let listed = run(super::git(root, ["ls-files", "-z", "-t", "--stage"]))?;
        let records = listed.split(|byte| *byte == 0).filter_map(Record::parse);
        let links = records.filter(|record| record.kind == Some(Kind::Link));
        let paths = links.map(|link| root.join(os_path(link.path)));
        Ok(paths
            .filter(|path| !path.is_symlink() && path.is_file())
            .collect())
    }

    fn disk<'a>(&self, root: &'a Path, records: &[Record<'a>]) -> Result<Disk<'a>> {
        let mut disk = Disk::new(root);
        disk.store = Store(Some(self.objects.clone()));
        for record in records {
            if let Some(kind) = record.kind.filter(|_| record.is_sparse) {
                let id = self.parse_id(record.id)?;
                disk.sparse.insert(record.path.to_vec(), Item { kind, id });
            }
            if record.kind == Some(Kind::Link) && matches!(disk.node(record.path)?, Node::File(_)) {
                disk.links_as_text.insert(record.path);
            }
        }
        // Where git does write links, the user has put a file in the link's place.
        if !disk.links_as_text.is_empty() && self.writes_links()? {
            disk.links_as_text.clear();
        }
        Ok(disk)
    }
}

fn watched(disk: &Disk, records: &[Record], watch: &dyn Watch) -> Result<Files, ReadError> {
    let mut follower = Follower::new(disk);
    let mut files = Files::new();
    for record in records {
        let shown = path_text(record.path);
        if !(watch.wants(&shown) || record.kind != Some(Kind::File) && watch.routes(&shown)) {
            continue;
        }
        match record.kind {
            Some(Kind::Submodule) => {
                files.insert(shown.into(), File::unreachable(IS_SUBMODULE));
            }
            _ => follower.add(record.path, watch, &mut files)?,
        }
    }
    Ok(files)
}

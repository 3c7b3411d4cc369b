//! Lists the watched files of the work tree, or of a plain folder.

use super::{
    command::{git, os_path, run, run_with_warnings},
    disk::{Disk, IS_FAILING, path_bytes},
    error::ReadError,
    file::{File, Watch, path_text},
    filters,
    links::{Files, Follower, IS_SUBMODULE, Layout, Node},
    repository::Repository,
    store::Store,
    tree::{Item, Kind},
    watched::{Snapshot, Whole},
};
use crate::error::Result;
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};
use tracing::debug;

const RECORDS_PER_JOB: usize = 256;

impl Disk<'_> {
    fn snapshot(self, files: Arc<Files>) -> Snapshot {
        debug!(root = ?self.root, files = files.len(), "listed");
        Snapshot {
            files,
            store: self.store,
            whole: Whole::Folder(self.root.into()),
            overlay: Arc::default(),
        }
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
        let mut command = git(root, ["ls-files", "-z", "-t", "--stage", "--cached"]);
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
        let listed = run(git(root, ["ls-files", "-z", "-t", "--stage"]))?;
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

//! Whole-file writes that stay inside one folder and leave either the old file or the new one.

use crate::{
    check::WorkTree,
    document::Text,
    error::{Error, Result},
    model::{is_slug, sha256},
};
use std::{
    collections::BTreeSet,
    fs,
    io::Write,
    path::{Path, PathBuf},
};

const TEMPORARY_PREFIX: &str = ".persona-audit-";
const TEMPORARY_SUFFIX: &str = ".tmp";

pub struct Writer {
    root: PathBuf,
    /// Our own folder inside git's.
    private: Option<PathBuf>,
    links_as_text: Vec<PathBuf>,
    /// Held until the writer is dropped, so that two runs take turns.
    _turn: Option<fs::File>,
}

impl Writer {
    /// Waits for any other run in this work tree. Read the files to be changed only after this.
    pub fn exclusive(tree: &WorkTree) -> Result<Self> {
        let private = tree
            .repository
            .as_ref()
            .map(|repository| repository.git_dir.join("persona-audit"));
        let turn = match &private {
            Some(folder) => fs::create_dir_all(folder)
                .and_then(|()| fs::File::create(folder.join("lock")))
                .ok(),
            None => fs::File::open(&tree.root).ok(),
        };
        // Some network file systems have no locks; each write is still atomic there.
        let turn = turn.filter(|file| file.lock().is_ok());
        let links_as_text = match &tree.repository {
            Some(repository) => repository.links_as_text()?,
            None => Vec::new(),
        };
        Ok(Self {
            root: tree.root.clone(),
            links_as_text,
            private,
            _turn: turn,
        })
    }

    /// For a folder that the user named.
    pub fn under(folder: &Path) -> Result<Self> {
        let root = fs::create_dir_all(folder)
            .and_then(|()| folder.canonicalize())
            .map_err(|error| Error::file("create", folder, error))?;
        Ok(Self {
            root,
            private: None,
            links_as_text: Vec::new(),
            _turn: None,
        })
    }

    /// Where `path` really is, through any symbolic links.
    pub fn resolve(&self, path: &str) -> Result<PathBuf> {
        let wanted = self.root.join(path);
        let existing = wanted
            .ancestors()
            .find(|place| place.symlink_metadata().is_ok())
            .unwrap_or(&self.root);
        let refusal = |why: &str| {
            Error::new(format!("{path} is behind a symbolic link that {why}"))
                .help("replace the link with a real file or folder")
        };
        if self.links_as_text.iter().any(|link| link == existing) {
            return Err(refusal("git checked out as a text file").help(
                "set `core.symlinks` to true and check it out again, or replace the link with a real file or folder",
            ));
        }
        let mut real = existing
            .canonicalize()
            .map_err(|_| refusal("leads nowhere"))?;
        real.extend(wanted.strip_prefix(existing).into_iter().flatten());
        match real.strip_prefix(&self.root) {
            Ok(inside) if inside.iter().all(|name| !name.eq_ignore_ascii_case(".git")) => Ok(real),
            Ok(_) => Err(refusal("leads into git's own folder")),
            Err(_) => Err(refusal("leaves the repository")),
        }
    }

    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        replace(&self.resolve(path)?, bytes, false)
            .map_err(|error| Error::file("write", path, error))
    }

    /// For what no `sync` could make again: it is on the disk before the old file goes.
    pub fn write_durably(&self, path: &str, bytes: &[u8]) -> Result<()> {
        replace(&self.resolve(path)?, bytes, true)
            .map_err(|error| Error::file("write", path, error))
    }

    /// Removes a link itself, never what it leads to.
    pub fn remove(&self, path: &str) -> Result<()> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        match fs::remove_file(self.resolve(folder)?.join(name)) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(Error::file("remove", path, error))
            }
            _ => Ok(()),
        }
    }

    pub fn remove_if_empty(&self, folder: &str) {
        if self.resolve(folder).is_ok() {
            let _ = fs::remove_dir(self.root.join(folder));
        }
    }

    /// Removes what a killed run left in the folders of these files.
    pub fn sweep_beside(&self, paths: impl IntoIterator<Item = String>) {
        let folder = |path: String| path[..path.rfind('/').unwrap_or(0)].to_owned();
        let folders: BTreeSet<String> = paths.into_iter().map(folder).collect();
        folders.iter().for_each(|folder| self.sweep(folder));
    }

    fn sweep(&self, folder: &str) {
        let entries = self
            .resolve(folder)
            .ok()
            .and_then(|folder| fs::read_dir(folder).ok());
        for entry in entries.into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(|name| {
                name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX)
            }) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// Copies files that are about to be overwritten into a new folder, and says where each went.
    pub fn save(&self, paths: &[&str]) -> Result<Vec<(String, PathBuf)>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let saved = match &self.private {
            Some(private) => private.join("saved"),
            None => self.resolve(".personas/.saved")?,
        };
        let time = jiff::Timestamp::now()
            .strftime("%Y%m%d-%H%M%S-")
            .to_string();
        let folder = fs::create_dir_all(&saved)
            .and_then(|()| tempfile::Builder::new().prefix(&time).tempdir_in(&saved))
            .map_err(|error| Error::file("create", &saved, error))?
            .keep();
        let mut copies = Vec::new();
        for path in paths {
            // The ending keeps a harness from loading the copy.
            let copy = folder.join(format!("{path}.orig"));
            let file = self.resolve(path)?;
            if file.is_file() {
                fs::read(file)
                    .and_then(|bytes| replace(&copy, &bytes, true))
                    .map_err(|error| Error::file("save a copy of", path, error))?;
                let shown = copy.strip_prefix(&self.root).unwrap_or(&copy);
                copies.push((path.to_string(), shown.to_owned()));
            }
        }
        Ok(copies)
    }

    /// Holds each version of a role that one of its outputs was compiled from. It is only a
    /// convenience for `adopt`, which can also find the role in git, so a failure is none.
    fn synced_folder(&self, project: &str, slug: &str) -> Option<PathBuf> {
        let name = match project {
            "" => slug.to_owned(),
            _ => format!("{slug}.{}", &sha256(project)[..16]),
        };
        Some(self.private.as_ref()?.join("roles").join(name)).filter(|_| is_slug(slug))
    }

    pub fn synced_copies(&self, project: &str, slug: &str) -> impl Iterator<Item = Text> + use<> {
        let listed = self
            .synced_folder(project, slug)
            .and_then(|folder| fs::read_dir(folder).ok());
        let copies = listed.into_iter().flatten().flatten();
        copies.filter_map(|copy| fs::read_to_string(copy.path()).ok().map(Text::new))
    }

    pub fn keep_synced_copy(&self, project: &str, slug: &str, role: &str) {
        if let Some(folder) = self.synced_folder(project, slug) {
            let _ = replace(&folder.join(sha256(role)), role.as_bytes(), false);
        }
    }

    pub fn drop_synced_copies(&self, project: &str, slug: &str) {
        if let Some(folder) = self.synced_folder(project, slug) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

/// Writes beside `path` and renames, keeping the permissions of a file that is there.
pub(super) fn replace(path: &Path, bytes: &[u8], durably: bool) -> std::io::Result<()> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut temporary = builder.tempfile_in(folder)?;
    temporary.as_file_mut().write_all(bytes)?;
    if let Ok(old) = path.metadata() {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    if durably {
        temporary.as_file().sync_all()?;
    }
    temporary
        .persist(path)
        .map(drop)
        .map_err(|error| error.error)
}

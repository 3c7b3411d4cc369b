//! The watched files of one state of the repository, and the way to look up any other.

use super::{
    command::{git, os_path, run},
    disk::Disk,
    error::ReadError,
    file::{File, Watch},
    filters,
    links::{self, Follower, Layout},
    overlay::{Overlay, lay},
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
    pub(super) overlay: Arc<Overlay>,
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
    /// The same with `overlay` in force, also through links. A file that git ignores stays unlisted.
    pub fn overlaid(&self, overlay: &Overlay, watch: &dyn Watch) -> Self {
        if overlay.is_empty() {
            return self.clone();
        }
        let mut files = BTreeMap::clone(&self.files);
        files.retain(|path, file| lay(overlay, path, file));
        for (path, file) in overlay {
            let is_new =
                || !self.files.contains_key(path) && watch.wants(path) && self.get(path).is_none();
            if let Some(file) = file.as_ref().filter(|_| is_new()) {
                files.insert(path.clone(), file.clone());
            }
        }
        let mut whole = Overlay::clone(&self.overlay);
        whole.extend(overlay.clone());
        Self {
            files: Arc::new(files),
            overlay: Arc::new(whole),
            ..self.clone()
        }
    }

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
            (None, Whole::Folder(root)) => match self.overlay.get(path) {
                Some(over) => over.clone(),
                None => File::in_folder(root, path),
            },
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
            let mut files = Arc::unwrap_or_clone(files);
            files.retain(|path, file| lay(&self.overlay, path, file));
            for (new, file) in self.overlay.iter().filter(|(new, _)| Just(path).wants(new)) {
                if let Some(file) = file {
                    files.entry(new.clone()).or_insert(file.clone());
                }
            }
            Ok(files.into_iter().collect())
        });
        found.unwrap_or(Ok(Vec::new()))
    }

    /// Whether anything that could be committed stands at `folder`. One that can't be looked at is
    /// taken to be there.
    pub fn has_folder(&self, folder: &str) -> bool {
        let folder = folder.trim_end_matches('/');
        let below = format!("{folder}/");
        let next_listed = self.files.range(Arc::from(below.as_str())..).next();
        if folder.is_empty() || next_listed.is_some_and(|(path, _)| path.starts_with(&below)) {
            return true;
        }
        let is_absent =
            |layout: &dyn Layout| matches!(layout.node(folder.as_bytes()), Ok(links::Node::Absent));
        let is_there = self.look(is_absent) == Some(false);
        match &self.whole {
            Whole::Folder(root) => is_there && !is_left_over(root, folder),
            _ => is_there,
        }
    }
}

/// Whether a work tree's folder holds only empty folders and files that git ignores, as a project
/// does once it is removed.
fn is_left_over(root: &Path, folder: &str) -> bool {
    let mut command = git(
        root,
        [
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
            "--",
        ],
    );
    command.arg(format!(":(literal){folder}"));
    let exists =
        |path: &[u8]| !path.is_empty() && root.join(os_path(path)).symlink_metadata().is_ok();
    run(command).is_ok_and(|listed| !listed.split(|byte| *byte == 0).any(exists))
}

//! The editor's folder as it is on disk, with the engine that remembers it.

use super::buffer::Buffer;
use crate::{
    check::{self, Assessment, Options, Trial, View, WorkTree},
    error::Result,
    model::Finding,
    snapshot::{File, Overlay},
};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

pub struct Folder {
    tree: WorkTree,
    saved: View,
    trial: Trial,
    /// The engine takes files on disk not to change, so a new one is needed once any of these has.
    stamps: Vec<(PathBuf, Stamp)>,
}

type Stamp = Option<(u64, SystemTime)>;

fn stamp(path: &Path) -> Stamp {
    let found = path.metadata().ok()?;
    Some((found.len(), found.modified().ok()?))
}

/// The folder with the buffers laid over it.
pub struct Examination {
    now: Arc<Assessment>,
    /// Those in the buffers.
    findings: Vec<Finding>,
}

impl Examination {
    /// `path` is a buffer's, from the root.
    pub fn findings_in<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Finding> {
        self.findings
            .iter()
            .filter(move |finding| self.now.snapshot().real_path(&finding.path) == path)
    }
}

impl Folder {
    pub fn open(folder: &Path, options: &Options) -> Result<Self> {
        let under_policy = check::under_configured_policy(folder, options)?;
        let tree = WorkTree::open(folder, under_policy.as_ref().unwrap_or(options))?;
        let saved = tree.view()?;
        // A folder's own stamp moves when a file comes or goes.
        let mut watched = BTreeSet::new();
        for path in saved
            .snapshot
            .files
            .keys()
            .map(|path| &**path)
            .chain([tree.config_file.path.as_str()])
        {
            watched.extend(
                Path::new(path)
                    .ancestors()
                    .map(|place| tree.root.join(place)),
            );
        }
        if let Some(repository) = &tree.repository {
            watched.extend(["HEAD", "logs/HEAD"].map(|name| repository.git_dir.join(name)));
        }
        let stamps = watched
            .into_iter()
            .map(|path| (path.clone(), stamp(&path)))
            .collect();
        Ok(Self {
            tree,
            saved,
            trial: Trial::default(),
            stamps,
        })
    }

    pub fn has_changed(&self) -> bool {
        self.stamps.iter().any(|(path, then)| stamp(path) != *then)
    }

    /// A buffer's real path from the root; `None` if it is outside.
    pub fn path_of(&self, buffer: &Buffer) -> Option<Arc<str>> {
        let real = buffer.file.canonicalize();
        Some(
            self.tree
                .relative(real.as_ref().unwrap_or(&buffer.file))?
                .into(),
        )
    }

    pub fn examine<'a>(&self, buffers: impl Iterator<Item = &'a Buffer>) -> Result<Examination> {
        let held = |buffer: &Buffer| {
            Some((
                self.path_of(buffer)?,
                Some(File::holding(buffer.text().as_bytes())),
            ))
        };
        let unsaved: Overlay = buffers.filter_map(held).collect();
        let now = self.trial.assess(&self.saved, &unsaved)?;
        let earlier = self.as_committed(&unsaved)?;
        let is_open = |path: &str| unsaved.contains_key(now.snapshot().real_path(path));
        let findings = check::findings_in(&now, earlier.as_ref(), is_open);
        Ok(Examination { now, findings })
    }

    /// The folder with the open files as `HEAD` has them, so that only their changes are judged.
    fn as_committed(&self, open: &Overlay) -> Result<Option<Arc<Assessment>>> {
        let Some(repository) = &self.tree.repository else {
            return Ok(None);
        };
        let head = repository.head();
        let mut committed = Overlay::new();
        for path in open.keys() {
            committed.insert(path.clone(), head.file(path)?);
        }
        self.trial.assess(&self.saved, &committed).map(Some)
    }

    /// The new text of the buffer at `path`, if the finding's fix passes its proof and needs no other file.
    pub fn fixed_text(
        &self,
        examination: &Examination,
        finding: &Finding,
        path: &str,
    ) -> Result<Option<String>> {
        let proved = self.trial.prove(&examination.now, finding)?.ok();
        let alone = proved.filter(|proved| proved.files.len() == 1);
        Ok(alone.and_then(|mut proved| String::from_utf8(proved.files.remove(path)?).ok()))
    }
}

//! The place of one of a role's outputs, and what is there.

use super::{load::SharedFile, reader::Reader, references::Named};
use crate::{
    compile::Lock,
    document::{Fault, MAX_FILE_BYTES, Source, Span, Text},
    harness::{self, Harness},
    snapshot::File,
};
use std::sync::Arc;

/// Where a role's output is, or once was.
#[derive(Clone)]
pub struct Slot {
    pub harness: &'static dyn Harness,
    pub path: String,
    pub entry: Option<String>,
    pub file: Option<File>,
    /// The file, if it holds an entry for every role.
    pub shared: Option<Arc<SharedFile>>,
    pub is_ignored: bool,
    /// The scripts and other files that the file names.
    pub named: Named,
}

/// A file's text, or its entry's, and where that stands.
pub(super) struct Found {
    pub source: Arc<Source>,
    pub region: Span,
}

impl Slot {
    pub fn new(slug: &str, harness: &'static dyn Harness, path: String) -> Self {
        Self {
            harness,
            path,
            entry: harness.output_entry(slug),
            file: None,
            shared: None,
            is_ignored: false,
            named: Named::new(),
        }
    }

    pub fn is_same_place(&self, other: &Self) -> bool {
        (&self.path, &self.entry) == (&other.path, &other.entry)
    }

    /// The places beside `known` that a record names. It is only believed about agent files of its
    /// own project, so it can't make `sync` delete others.
    pub fn recorded(
        project: &str,
        slug: &str,
        lock: &Lock,
        known: &[Self],
    ) -> impl Iterator<Item = Self> {
        let others = lock
            .files()
            .filter(|(_, path)| known.iter().all(|slot| slot.path != *path));
        others.filter_map(move |(target, path)| {
            let harness = harness::named(target)?;
            let is_agent_file = harness.locate(path)?.project == project;
            (is_agent_file && crate::snapshot::join("", path)? == path)
                .then(|| Self::new(slug, harness, path.to_owned()))
        })
    }

    fn region(&self) -> Option<&Span> {
        Some(&self.shared.as_ref()?.entries.get(self.entry.as_ref()?)?.0)
    }

    pub(super) fn lines_above(&self) -> usize {
        let start = self.shared.as_ref().zip(self.region());
        start.map_or(0, |(shared, region)| {
            shared.source.text.line_at(region.start).0 - 1
        })
    }

    pub(super) fn find(&self, reader: &Reader) -> Result<Option<Found>, (Arc<Source>, Fault)> {
        match (
            self.shared.as_ref().zip(self.harness.shared_format()),
            &self.file,
        ) {
            (Some((shared, format)), _) => match &shared.fault {
                Some(fault) => Err((shared.source.clone(), fault.clone())),
                None => Ok(self.region().map(|region| {
                    let text = Text::new((format.entry_text)(&shared.source.text, region));
                    let source = Source {
                        path: shared.source.path.clone(),
                        text: text.into(),
                        lines_above: self.lines_above(),
                    };
                    Found {
                        source: source.into(),
                        region: region.clone(),
                    }
                })),
            },
            (None, Some(file)) => {
                match reader.source(&self.path.as_str().into(), file, MAX_FILE_BYTES) {
                    (source, None) => Ok(Some(Found {
                        region: 0..source.text.len(),
                        source,
                    })),
                    (source, Some(fault)) => Err((source, fault)),
                }
            }
            (None, None) => Ok(None),
        }
    }
}

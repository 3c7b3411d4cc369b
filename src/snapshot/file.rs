//! One file of a snapshot, and which files matter.

use git2::Oid;
use std::{path::Path, sync::Arc};

/// Says which paths matter, so that no other file is listed or read.
pub trait Watch: Sync {
    fn wants(&self, path: &str) -> bool;

    /// Whether a file at `path` is read for certain, so that a longer way to it adds nothing.
    fn knows(&self, path: &str) -> bool {
        self.wants(path)
    }

    /// Whether a link or submodule at `path` could hold, or be, a file that grants something.
    fn routes(&self, path: &str) -> bool;
}

/// Where a file's bytes are. Within one run, equal contents have equal bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    Blob(Oid),
    Disk(Arc<Path>),
    /// In memory only.
    Held(Arc<[u8]>),
    /// Why there are none to read.
    Unreachable(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct File {
    pub content: Content,
    /// The file itself is a symbolic link, which some harnesses skip.
    pub is_link: bool,
    /// Where it stands in the tree, if links lead to it.
    pub(super) real_path: Option<Arc<str>>,
    /// `.gitattributes` hands it to a filter.
    pub(super) is_filtered: bool,
}

impl File {
    pub(super) fn new(content: Content) -> Self {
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

    pub fn holding(bytes: &[u8]) -> Self {
        Self::new(Content::Held(bytes.into()))
    }

    pub(super) fn blob(id: Oid) -> Self {
        Self::new(Content::Blob(id))
    }

    pub(super) fn unreachable(why: &'static str) -> Self {
        Self::new(Content::Unreachable(why))
    }

    /// The file at `real`, as it is found by opening `shown`.
    pub(super) fn reached(self, shown: &str, real: &[u8], is_link: bool) -> Self {
        let real = path_text(real);
        Self {
            is_link,
            real_path: (real != shown).then(|| real.into()),
            ..self
        }
    }
}

/// Bytes that are not UTF-8 become `\xNN`, so that two names never turn into one.
pub(super) fn path_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => bytes
            .utf8_chunks()
            .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
            .collect(),
    }
}

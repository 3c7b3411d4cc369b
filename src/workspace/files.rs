//! Whole files of the work tree and of a commit, which may be as large as a shared output.

use crate::{
    compile::Lock,
    document::{MAX_COLLECTION_BYTES, Text},
    error::Result,
    snapshot::{Revision, Snapshot},
};

pub fn bytes_at(snapshot: &Snapshot, path: &str) -> Result<Option<Vec<u8>>> {
    let read = |file| snapshot.store.read(&file, MAX_COLLECTION_BYTES);
    Ok(snapshot.get(path).map(read).transpose()?)
}

pub fn text_at(snapshot: &Snapshot, path: &str) -> Option<Text> {
    Some(Text::decode(&bytes_at(snapshot, path).ok()??).0)
}

pub fn record_of(snapshot: &Snapshot, project: &str, slug: &str) -> Option<Lock> {
    Lock::parse(project, &text_at(snapshot, &Lock::path(project, slug))?).ok()
}

pub fn committed_text(commit: &Revision, path: &str) -> Option<Text> {
    let file = commit.file(path).ok()??;
    let bytes = commit.store().read(&file, MAX_COLLECTION_BYTES).ok()?;
    Some(Text::decode(&bytes).0)
}

/// Whether `head` can give the file back as it is now.
pub fn is_committed(snapshot: &Snapshot, head: Option<&Revision>, path: &str) -> bool {
    let committed = head.and_then(|head| committed_text(head, path));
    committed
        .zip(text_at(snapshot, path))
        .is_some_and(|(old, new)| *old == *new)
}

//! Reads the bytes of files, or says why not.

use super::{
    encoded::is_encoded,
    error::ReadError,
    file::{Content, File},
    objects::Objects,
};
use git2::{ObjectFormat, ObjectType, Oid};
use std::{io::Read, path::Path, sync::Arc};
use tracing::debug;

/// No file system holds a link with a longer target.
const MAX_TARGET_BYTES: usize = 4096;

/// Hashing a larger file would take seconds.
const MAX_HASHED_BYTES: u64 = 256 << 20;

fn failed(error: impl ToString) -> ReadError {
    ReadError::Failed(error.to_string())
}

#[derive(Clone, Default)]
pub struct Store(pub(super) Option<Arc<Objects>>);

impl Store {
    pub fn read(&self, file: &File, limit: usize) -> Result<Vec<u8>, ReadError> {
        let read = self.read_stored(file, limit).and_then(|bytes| {
            if file.is_filtered && is_encoded(&bytes) {
                let content = self.content_id(file)?;
                return Err(ReadError::Encoded { content });
            }
            Ok(bytes)
        });
        match &read {
            Ok(bytes) => debug!(from = ?file.content, bytes = bytes.len(), "read"),
            Err(why) => debug!(from = ?file.content, %why, "could not be read"),
        }
        read
    }

    fn read_stored(&self, file: &File, limit: usize) -> Result<Vec<u8>, ReadError> {
        match (&file.content, &self.0) {
            (Content::Blob(id), Some(objects)) => objects.read(*id, Some(limit)),
            (Content::Blob(id), None) => Err(ReadError::Missing(*id)),
            (Content::Unreachable(why), _) => Err(failed(why)),
            (Content::Held(bytes), _) if bytes.len() > limit => Err(ReadError::TooLarge {
                limit,
                content: self.content_id(file)?,
            }),
            (Content::Held(bytes), _) => Ok(bytes.to_vec()),
            (Content::Disk(path), _) => {
                let opened = std::fs::File::open(path).map_err(failed)?;
                // Room for most agents, which saves asking for the size.
                let mut bytes = Vec::with_capacity(16 << 10);
                let mut within_limit = opened.take(limit as u64 + 1);
                within_limit.read_to_end(&mut bytes).map_err(failed)?;
                if bytes.len() > limit {
                    let content = self.content_id(file)?;
                    return Err(ReadError::TooLarge { limit, content });
                }
                Ok(bytes)
            }
        }
    }

    /// Tells contents apart without holding them in memory. It is the id that git gives those
    /// bytes, so a file has the same one on disk, in the index and in a commit.
    pub fn content_id(&self, file: &File) -> Result<Oid, ReadError> {
        match &file.content {
            Content::Blob(id) => Ok(*id),
            Content::Disk(path) => self.id_on_disk(path),
            Content::Held(bytes) => {
                Oid::hash_object_ext(ObjectType::Blob, bytes, self.format()).map_err(failed)
            }
            Content::Unreachable(why) => Err(failed(why)),
        }
    }

    fn format(&self) -> ObjectFormat {
        self.0
            .as_ref()
            .map_or(ObjectFormat::Sha1, |objects| objects.format)
    }

    fn id_on_disk(&self, path: &Path) -> Result<Oid, ReadError> {
        let format = self.format();
        let found = path.metadata().map_err(failed)?;
        if found.is_file() && found.len() <= MAX_HASHED_BYTES {
            return Oid::hash_file_ext(ObjectType::Blob, path, format).map_err(failed);
        }
        let stamp = format!("{} {:?}", found.len(), found.modified().map_err(failed)?);
        Oid::hash_object_ext(ObjectType::Blob, stamp.as_bytes(), format).map_err(failed)
    }

    /// What a stored link names; empty if no file system could hold it.
    pub(super) fn link_target(&self, link: &File) -> Result<Vec<u8>, ReadError> {
        match self.read_stored(link, MAX_TARGET_BYTES) {
            Err(ReadError::TooLarge { .. }) => Ok(Vec::new()),
            read => read,
        }
    }
}

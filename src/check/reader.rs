//! Files as text.

use crate::{
    document::{Fault, MAX_FILE_BYTES, Source, Text},
    error::Error,
    snapshot::{File, Oid, ReadError, Store},
};
use std::{
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

/// A file that the user named.
pub fn read_named(path: &Path) -> Result<(Text, Option<Fault>), Error> {
    match Store::default().read(&File::on_disk(path), MAX_FILE_BYTES) {
        Err(error @ ReadError::Failed(_)) => Err(Error::file("read", path, error)),
        bytes => Ok(decode(bytes)),
    }
}

pub fn decode(bytes: Result<Vec<u8>, ReadError>) -> (Text, Option<Fault>) {
    match bytes {
        Ok(bytes) => Text::decode(&bytes),
        Err(error) => (
            Text::default(),
            Some(Fault::new(
                0..0,
                format!("this can't be read: {error}"),
                error.help(),
            )),
        ),
    }
}

/// An object that git did not have, which leaves every result since incomplete.
#[derive(Clone, Default)]
pub struct Missing(Arc<Mutex<Option<Oid>>>);

impl Missing {
    /// Fails if there was one since the last call.
    pub fn check(&self) -> Result<(), ReadError> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
            .map_or(Ok(()), |id| Err(ReadError::Missing(id)))
    }
}

#[derive(Clone, Default)]
pub struct Reader {
    pub store: Store,
    pub missing: Missing,
}

impl Reader {
    pub fn text(&self, file: &File) -> (Text, Option<Fault>) {
        self.text_within(file, MAX_FILE_BYTES)
    }

    pub fn text_within(&self, file: &File, limit: usize) -> (Text, Option<Fault>) {
        let bytes = self.store.read(file, limit);
        if let Err(ReadError::Missing(id)) = &bytes {
            *self
                .missing
                .0
                .lock()
                .unwrap_or_else(PoisonError::into_inner) = Some(*id);
        }
        decode(bytes)
    }

    pub fn source(
        &self,
        path: &Arc<str>,
        file: &File,
        limit: usize,
    ) -> (Arc<Source>, Option<Fault>) {
        let (text, fault) = self.text_within(file, limit);
        tracing::debug!(
            path = &**path,
            bytes = text.len(),
            fault = fault.as_ref().map(|fault| &fault.message),
            "read"
        );
        (Source::new(path.clone(), text), fault)
    }
}

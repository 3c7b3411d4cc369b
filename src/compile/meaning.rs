//! What tells a restyled output from an edited one.

use super::read_back::read_back;
use crate::{
    document::{Text, code},
    harness::Harness,
    model::sha256_of_parts,
};

#[derive(PartialEq)]
pub struct Meaning {
    /// Of the keys and words that its harness reads.
    words_sha256: String,
    code: String,
}

impl Meaning {
    pub fn of(harness: &dyn Harness, path: &str, text: &Text) -> Self {
        let reading = read_back(harness, path, text);
        Self {
            words_sha256: reading.meaning(),
            code: code::layout(&reading.prompt_text()),
        }
    }

    pub(super) fn sha256(&self) -> String {
        match self.code.is_empty() {
            true => self.words_sha256.clone(),
            false => sha256_of_parts([self.words_sha256.as_str(), &self.code]),
        }
    }

    /// A stored record may have a digest of the words alone.
    pub(super) fn has_digest(&self, recorded: &str) -> bool {
        recorded == self.sha256() || recorded == self.words_sha256
    }
}

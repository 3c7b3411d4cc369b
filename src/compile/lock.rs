//! `.personas/.lock/<slug>.json`: what `sync` last wrote for a role. It explains drift and never
//! excuses it.

use super::{
    bundle::{Bundle, CompiledTarget},
    compiled::Compiled,
    meaning::Meaning,
};
use crate::{document::Text, harness::Harness, model::sha256};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const LOCK_FOLDER: &str = ".personas/.lock/";
const FORMAT: u64 = 1;
const COMPILER: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lock {
    format: u64,
    /// For people to read; no verdict depends on it.
    #[serde(default)]
    compiler: String,
    /// Empty in the record that `import` leaves for `sync` to take files over.
    pub inputs_sha256: String,
    pub bundle: Bundle,
    /// For each path that `sync` wrote, a digest of the keys and words that its harness reads.
    #[serde(default)]
    pub meaning_sha256: BTreeMap<String, String>,
}

#[derive(Clone, Debug)]
pub enum LockError {
    /// As after a merge conflict; `sync` writes it anew.
    Damaged,
    NewerFormat(u64),
}

impl Lock {
    pub fn path(slug: &str) -> String {
        format!("{LOCK_FOLDER}{slug}.json")
    }

    pub fn new(
        inputs_sha256: String,
        bundle: Bundle,
        meaning_sha256: BTreeMap<String, String>,
    ) -> Self {
        Self {
            format: FORMAT,
            compiler: COMPILER.to_owned(),
            inputs_sha256,
            bundle,
            meaning_sha256,
        }
    }

    pub fn of(compiled: &Compiled) -> Self {
        let meanings = compiled.outputs.iter().map(|output| {
            (
                output.path.clone(),
                Meaning::of(output.harness, &output.path, &output.text).sha256(),
            )
        });
        Self::new(
            compiled.inputs.clone(),
            compiled.bundle.clone(),
            meanings.collect(),
        )
    }

    pub fn parse(text: &str) -> Result<Self, LockError> {
        let lock = serde_json::from_str::<Self>(text).ok();
        let format = || serde_json::from_str::<serde_json::Value>(text).ok()?["format"].as_u64();
        match lock.as_ref().map(|lock| lock.format).or_else(format) {
            Some(format) if format > FORMAT => Err(LockError::NewerFormat(format)),
            _ => lock.ok_or(LockError::Damaged),
        }
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    pub fn records(&self, compiled: &Compiled) -> bool {
        self.inputs_sha256 == compiled.inputs && self.bundle == compiled.bundle
    }

    /// Whether the two say the same, whichever versions wrote them.
    pub fn is_like(&self, other: &Self) -> bool {
        self.inputs_sha256 == other.inputs_sha256
            && self.bundle == other.bundle
            && self.meaning_sha256 == other.meaning_sha256
    }

    fn listed(&self, path: &str) -> Option<&CompiledTarget> {
        let mut listed = self.bundle.compiled_targets.iter();
        listed.find(|listed| listed.path == path)
    }

    pub fn digest_of(&self, path: &str) -> Option<&str> {
        Some(&self.listed(path)?.content_sha256)
    }

    /// Whether `sync` wrote the file. `import` lists hand-written ones too, for `sync` to take over.
    pub fn wrote(&self, path: &str) -> bool {
        self.meaning_sha256.contains_key(path)
    }

    /// Whether `text` is the recorded file, restyled or not.
    pub fn has(&self, harness: &dyn Harness, path: &str, text: &Text) -> bool {
        let meaning = self.meaning_sha256.get(path);
        let has_same_bytes =
            self.digest_of(path) == Some(&sha256(text)) && (meaning.is_none() || !text.had_bom);
        has_same_bytes
            || meaning.is_some_and(|digest| Meaning::of(harness, path, text).has_digest(digest))
    }

    /// Says of `path` only what `earlier` did.
    pub fn keep_entry(&mut self, path: &str, earlier: Option<&Self>) {
        let mut listed = std::mem::take(&mut self.bundle.compiled_targets);
        let place = listed.iter().position(|listed| listed.path == path);
        let replaced = place.map_or(listed.len()..listed.len(), |place| place..place + 1);
        listed.splice(
            replaced,
            earlier.and_then(|lock| lock.listed(path)).cloned(),
        );
        let rounds = self.bundle.drift_checkpoint_rounds;
        self.bundle = Bundle::new(&self.bundle.slug, rounds, listed);
        match earlier.and_then(|lock| lock.meaning_sha256.get(path)) {
            Some(digest) => self.meaning_sha256.insert(path.to_owned(), digest.clone()),
            None => self.meaning_sha256.remove(path),
        };
    }
}

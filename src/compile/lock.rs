//! `.personas/.lock/<slug>.json`: what `sync` last wrote for a role. It explains drift and never
//! excuses it.

use super::{Bundle, Compiled, meaning};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const LOCK_FOLDER: &str = ".personas/.lock/";
const FORMAT: u64 = 1;
const COMPILER: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    format: u64,
    #[serde(default)]
    compiler: String,
    /// Empty in the record that `import` leaves for `sync` to take files over.
    pub inputs_sha256: String,
    pub bundle: Bundle,
    /// For each path, a digest of the keys and words that its harness reads.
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
                meaning(output.harness, &output.path, &output.text),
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

    pub fn is_from_this_compiler(&self) -> bool {
        self.compiler == COMPILER
    }

    /// Whether another version compiled these same inputs, so that its digests stand in for ours.
    pub fn stands_in_for(&self, compiled: &Compiled) -> bool {
        !self.is_from_this_compiler() && self.inputs_sha256 == compiled.inputs
    }

    pub fn records(&self, compiled: &Compiled) -> bool {
        self.inputs_sha256 == compiled.inputs
            && (self.bundle == compiled.bundle || !self.is_from_this_compiler())
    }
}

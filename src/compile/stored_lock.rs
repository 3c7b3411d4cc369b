//! A lock record as its file has it, in each format that there has been.

use super::bundle::Bundle;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub(super) const FORMAT: u64 = 2;

#[derive(Clone, Debug)]
pub enum LockError {
    /// As after a merge conflict; `sync` writes it anew.
    Damaged,
    NewerFormat(u64),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    pub format: u64,
    pub outputs: Vec<StoredOutput>,
    pub prompt: Vec<String>,
}

/// With either its lines or its digests.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct StoredOutput {
    pub target: String,
    pub path: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meaning_sha256: Option<String>,
}

#[derive(Deserialize)]
struct AnyFormat {
    format: u64,
}

/// It had only digests, so that any two edits of a role conflicted in it.
#[derive(Deserialize)]
struct FirstFormat {
    bundle: Bundle,
    #[serde(default)]
    meaning_sha256: BTreeMap<String, String>,
}

impl Stored {
    pub fn parse(text: &str) -> Result<Self, LockError> {
        let stored = serde_json::from_str::<Self>(text).ok();
        let format = match &stored {
            Some(stored) => Some(stored.format),
            None => serde_json::from_str(text)
                .ok()
                .map(|any: AnyFormat| any.format),
        };
        let parsed = match format {
            Some(format) if format > FORMAT => return Err(LockError::NewerFormat(format)),
            Some(FORMAT) => stored,
            _ => serde_json::from_str(text).ok().map(Self::of_first_format),
        };
        parsed.ok_or(LockError::Damaged)
    }

    fn of_first_format(first: FirstFormat) -> Self {
        let outputs = first
            .bundle
            .compiled_targets
            .into_iter()
            .map(|listed| StoredOutput {
                meaning_sha256: first.meaning_sha256.get(&listed.path).cloned(),
                content_sha256: Some(listed.content_sha256),
                target: listed.target,
                path: listed.path,
                lines: Vec::new(),
            });
        Self {
            format: 1,
            outputs: outputs.collect(),
            prompt: Vec::new(),
        }
    }
}

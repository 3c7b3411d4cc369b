//! An organisation's policy, which lies over the configuration of each of its repositories.

use super::{
    core::Core,
    digest::sha256_of_parts,
    exceptions::Exceptions,
    finding::Severity,
    schema::{Names, severities},
};
use crate::document::{Fault, Fields, Text, parse_data};
use std::collections::BTreeMap;

#[derive(Debug)]
pub struct Policy {
    /// `None` turns a rule off, unless the repository names a severity for it.
    pub rules: BTreeMap<&'static str, Option<Severity>>,
    pub core: Core,
    /// The only exceptions to what it sets.
    pub accepted: Exceptions,
    /// Tells which policy a saved report was made under.
    pub digest: String,
}

impl Policy {
    pub const KEYS: [&str; 3] = ["rules", "core", "accepted"];

    /// Fails on the first fault, since any slip could switch a check off.
    pub fn parse(path: &str, text: &Text, names: &Names) -> Result<Self, Fault> {
        let root = parse_data(path, text)?;
        let fields = &mut Fields::new(&root, "the policy", &Self::KEYS);
        let policy = Self {
            rules: severities(fields, names),
            core: Core::parse(fields, names),
            accepted: Exceptions::parse(fields),
            digest: sha256_of_parts([root.to_json().to_string().as_str()])[..12].to_owned(),
        };
        // A download that failed often leaves an empty file.
        if Self::KEYS.iter().all(|key| fields.get(key).is_none()) {
            fields.fault(
                &(0..0),
                "the policy sets nothing",
                "give it `rules` or `core`",
            );
        }
        fields.faults.drain(..).next().map_or(Ok(policy), Err)
    }
}

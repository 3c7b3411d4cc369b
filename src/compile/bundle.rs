//! The digests of a role's outputs, and the four checks that any bundle must pass.

use crate::{model::sha256_of_parts, prose};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bundle {
    pub slug: String,
    pub bundle_sha256: String,
    pub drift_checkpoint_rounds: u32,
    pub compiled_targets: Vec<CompiledTarget>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompiledTarget {
    pub target: String,
    pub path: String,
    pub content_sha256: String,
}

impl CompiledTarget {
    pub fn new(target: &str, path: &str, sha256: &str) -> Self {
        Self {
            target: target.to_owned(),
            path: path.to_owned(),
            content_sha256: sha256.to_owned(),
        }
    }
}

impl Bundle {
    pub fn new(
        slug: &str,
        drift_checkpoint_rounds: u32,
        compiled_targets: Vec<CompiledTarget>,
    ) -> Self {
        let parts = compiled_targets
            .iter()
            .flat_map(|listed| [&listed.target, &listed.path, &listed.content_sha256]);
        let bundle_sha256 = sha256_of_parts(parts.map(String::as_str));
        Self {
            slug: slug.to_owned(),
            bundle_sha256,
            drift_checkpoint_rounds,
            compiled_targets,
        }
    }
}

/// The ids of the checks that `bundle` fails.
pub fn verify(bundle: &Value) -> Vec<&'static str> {
    let is_digest = |value: &Value| {
        value.as_str().is_some_and(|hex| {
            hex.len() == 64
                && hex
                    .bytes()
                    .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
        })
    };
    let is_complete = |listed: &Value| {
        ["target", "path"].iter().all(|key| {
            listed[key]
                .as_str()
                .is_some_and(|text| !text.trim().is_empty())
        }) && is_digest(&listed["content_sha256"])
    };
    let has_hobby = |text: &str| {
        text.to_lowercase().contains("drinking espresso")
            || prose::strip_fluff(text)
                .removed
                .iter()
                .any(|fluff| matches!(fluff.kind, prose::FluffKind::Hobby))
    };
    let checks = [
        ("bundle-digest-pinned", is_digest(&bundle["bundle_sha256"])),
        ("hobby-fluff-absent", !any_text(bundle, &has_hobby)),
        (
            "targets-have-digests",
            bundle["compiled_targets"]
                .as_array()
                .is_some_and(|all| !all.is_empty() && all.iter().all(is_complete)),
        ),
        (
            "hosts-local",
            !any_text(bundle, &|text| !prose::external_urls(text).is_empty()),
        ),
    ];
    checks
        .into_iter()
        .filter(|(_, passed)| !passed)
        .map(|(id, _)| id)
        .collect()
}

fn any_text(value: &Value, test: &dyn Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => test(text),
        Value::Array(items) => items.iter().any(|item| any_text(item, test)),
        Value::Object(map) => map
            .iter()
            .any(|(key, value)| test(key) || any_text(value, test)),
        _ => false,
    }
}

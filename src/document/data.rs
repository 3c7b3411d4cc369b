//! Our own files: roles, the configuration, task results.

use super::{fault::Fault, json, node::Node, path::extension, text::Text, yaml};

/// Reads one of our own data files: JSON if `path` says so, else YAML. Repeated keys are faults.
pub fn parse_data(path: &str, text: &Text) -> Result<Node, Fault> {
    if extension(path) == "json" {
        json::parse(text, json::Dialect::Commented)?.checked()
    } else {
        yaml::parse(text, 0)?.checked()
    }
}

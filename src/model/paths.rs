//! The part of the repository that a command was asked about.

use super::finding::Finding;
use crate::document::is_at;

/// Files and folders, from the root; with none, everything. All is still read and judged, and only
/// what is reported is narrowed, so no answer depends on them.
#[derive(Clone, Debug, Default)]
pub struct Paths(pub Vec<String>);

impl Paths {
    pub fn cover(&self, path: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|place| is_at(path, place))
    }

    /// What stands in an output is also its role's.
    pub fn cover_either(&self, path: &str, role: Option<&str>) -> bool {
        self.cover(path) || role.is_some_and(|role| self.cover(role))
    }

    pub fn cover_finding(&self, finding: &Finding) -> bool {
        self.cover_either(&finding.path, Some(&finding.owner))
    }

    /// Whether one of them lies inside a project.
    pub fn reach_into(&self, project: &str) -> bool {
        self.0.iter().any(|place| place.starts_with(project))
    }
}

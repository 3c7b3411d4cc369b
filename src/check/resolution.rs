//! Each harness with the settings of each project.

use crate::{
    harness::{self, Project, Projects, Settings},
    model::Target,
};
use std::{collections::BTreeMap, sync::Arc};

/// A harness in a project that has settings for it.
pub struct Resolution {
    pub project: Arc<dyn Project>,
    pub settings: Vec<Arc<Settings>>,
}

/// By harness and project.
#[derive(Clone, Default)]
pub struct Resolutions(pub BTreeMap<(Target, String), Arc<Resolution>>);

impl Resolutions {
    pub fn get(&self, harness: Target, project: &str) -> Option<&Arc<Resolution>> {
        (!self.0.is_empty()).then(|| self.0.get(&(harness, project.to_owned())))?
    }

    /// Each harness as it is started in one folder.
    pub fn in_project(&self, project: &str) -> Projects {
        let resolved = harness::HARNESSES.iter().filter_map(|harness| {
            Some((
                harness.id(),
                self.get(harness.id(), project)?.project.clone(),
            ))
        });
        resolved.collect()
    }
}

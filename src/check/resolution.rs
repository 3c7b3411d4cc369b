//! Each harness with the settings of each project.

use crate::{
    harness::{self, Harness, Project, Projects, Settings},
    model::Target,
};
use std::{collections::BTreeMap, sync::Arc};

/// A harness in a project that has settings for it.
pub struct Resolution {
    pub project: Arc<dyn Project>,
    pub settings: Vec<Arc<Settings>>,
}

impl Resolution {
    pub fn broken_files(&self) -> impl Iterator<Item = &Arc<Settings>> {
        self.settings.iter().filter(|it| it.is_broken())
    }

    pub fn as_stated(&self, harness: &dyn Harness) -> Self {
        let stated = |own: &Arc<Settings>| own.as_stated().map_or(own.clone(), Arc::new);
        let settings: Vec<_> = self.settings.iter().map(stated).collect();
        Self {
            project: harness.resolve(&settings).into(),
            settings,
        }
    }
}

/// By harness and project.
#[derive(Clone, Default)]
pub struct Resolutions(pub BTreeMap<(Target, String), Arc<Resolution>>);

impl Resolutions {
    pub fn get(&self, harness: Target, project: &str) -> Option<&Arc<Resolution>> {
        (!self.0.is_empty()).then(|| self.0.get(&(harness, project.to_owned())))?
    }

    /// The path and the text of each settings file that can't be read, or that its harness discards.
    pub fn broken_files(&self) -> Vec<(&str, &str)> {
        let broken = self.0.values().flat_map(|it| it.broken_files());
        broken
            .map(|it| (&*it.source.path, &**it.source.text))
            .collect()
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

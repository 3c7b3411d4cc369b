//! Every harness as it is started in one folder.

use super::{
    contract::{Harness, Project},
    definition::Definition,
    reading::Reading,
    registry::HARNESSES,
};
use crate::model::Target;
use std::sync::{Arc, OnceLock};

/// By default, a folder with no settings.
#[derive(Clone, Default)]
pub struct Projects(Vec<(Target, Arc<dyn Project>)>);

impl FromIterator<(Target, Arc<dyn Project>)> for Projects {
    fn from_iter<I: IntoIterator<Item = (Target, Arc<dyn Project>)>>(configured: I) -> Self {
        Self(configured.into_iter().collect())
    }
}

impl Projects {
    pub fn has_settings(&self, harness: Target) -> bool {
        self.0.iter().any(|(id, _)| *id == harness)
    }

    pub fn of(&self, harness: &dyn Harness) -> &dyn Project {
        self.named(harness.id())
    }

    fn named(&self, harness: Target) -> &dyn Project {
        static PLAIN: OnceLock<Vec<Box<dyn Project>>> = OnceLock::new();
        let configured = self
            .0
            .iter()
            .find(|(id, _)| *id == harness)
            .map(|(_, project)| &**project);
        configured.unwrap_or_else(|| {
            let plain = PLAIN.get_or_init(|| {
                HARNESSES
                    .iter()
                    .map(|harness| harness.resolve(&[]))
                    .collect()
            });
            &*plain[HARNESSES
                .iter()
                .position(|its| its.id() == harness)
                .unwrap_or_default()]
        })
    }

    pub fn read(&self, agent: &Arc<Definition>) -> Reading {
        self.named(agent.facts.id).agent(agent)
    }
}

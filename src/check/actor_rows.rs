//! The capabilities of the actors that are no agents.

use super::{actor::Actor, assessment::Assessment};
use crate::{
    access::Access,
    model::{Capabilities, Target},
};
use serde::Serialize;

#[derive(Serialize)]
pub struct ActorRow {
    /// As `--as` takes it.
    pub actor: String,
    pub harness: Target,
    pub project: String,
    /// `None` for a session.
    pub path: Option<String>,
    pub capabilities: Capabilities,
}

impl ActorRow {
    fn new(actor: Actor, path: Option<&str>, access: &Access) -> Self {
        Self {
            actor: actor.name(),
            harness: actor.harness,
            project: actor.project,
            path: path.map(str::to_owned),
            capabilities: access.into(),
        }
    }
}

/// Each session, then each skill, command and job.
pub fn other_actors(assessment: &Assessment) -> Vec<ActorRow> {
    let sessions = assessment.sessions().into_iter();
    let mut rows: Vec<ActorRow> = sessions
        .map(|(actor, access)| ActorRow::new(actor, None, &access))
        .collect();
    for invoked in assessment.parts.invoked() {
        let part = invoked.part;
        if part.loaded && !assessment.view.terms.excludes(&part.source.path) {
            let actor = Actor::new(
                invoked.harness().id(),
                &invoked.file.project,
                part.kind,
                &part.name,
            );
            rows.push(ActorRow::new(
                actor,
                Some(&part.source.path),
                &invoked.access(&assessment.resolutions),
            ));
        }
    }
    rows
}

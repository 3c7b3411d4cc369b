//! Roo Code asks for everything that a mode is offered. Its lists of approvals wait for a personal
//! switch, so they change no answer.

use super::settings::{IGNORED, SERVERS};
use crate::{
    access::{Access, Action, Answer, Grant, Layer, Pattern},
    harness::{
        contract::{Project, Session},
        definition::Definition,
        ignore_file,
        reading::Reading,
        servers,
        settings::{Files, Settings, Stated},
    },
};
use std::sync::Arc;

pub struct Resolved(Layer);

impl Resolved {
    pub fn new(settings: &[Arc<Settings>]) -> Self {
        let [servers, ignored] = [SERVERS, IGNORED].map(|name| Files::named(settings, name));
        let mut grants = vec![Grant::by_default(
            Action::Fetch,
            Pattern::ANY,
            Answer::Denied,
        )];
        for (files, action) in [
            (&servers, Action::Call),
            (&ignored, Action::Read),
            (&ignored, Action::Write),
        ] {
            grants.extend(files.doubt().of(action).iter().cloned());
        }
        grants.extend(
            [Action::Read, Action::Write]
                .into_iter()
                .flat_map(|action| ignore_file::denials(&ignored, action)),
        );
        grants.extend(
            servers
                .entries(&["mcpServers"])
                .iter()
                .flat_map(|server| servers::grants(server, None)),
        );
        grants.extend(
            Action::GRANTED.map(|action| Grant::by_default(action, Pattern::ANY, Answer::Asked)),
        );
        Self(grants.into_iter().collect())
    }
}

impl Project for Resolved {
    fn session(&self) -> Session {
        Access::new([self.0.clone()]).into()
    }

    fn agent(&self, mode: &Arc<Definition>) -> Reading {
        let groups = Stated::top(&mode.source, &mode.keys).items(&["groups"]);
        let own = mode
            .offer
            .denials(&mode.quote("groups"))
            .chain(groups.iter().filter_map(path_limit))
            .collect();
        Reading::new(
            mode,
            Access::new([own, self.0.clone()]),
            &mode.offer,
            Vec::new(),
        )
    }
}

/// Only the `edit` group is held to its `fileRegex`.
fn path_limit(group: &Stated) -> Option<Grant> {
    let [name, options] = &group.items(&[])[..] else {
        return None;
    };
    let regex = options
        .at(&["fileRegex"])
        .filter(|_| name.node.as_str() == Some("edit"))?;
    let typed = regex.node.as_str()?;
    let allowed = Pattern::javascript(typed, false).unwrap_or_else(|| Pattern::unknown(typed));
    Some(Grant::stated(Action::Write, Pattern::ANY, Answer::Denied, &regex.quote).except([allowed]))
}

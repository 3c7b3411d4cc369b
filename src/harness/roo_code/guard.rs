//! A limit as a line in the ignore file, or a switch on a server. All else is asked.

use super::settings::{IGNORED, SERVERS};
use crate::{
    access::{Action, Answer, Limit},
    harness::{
        guard::{Guard, ServerSwitches, ignoring},
        settings::Settings,
    },
};
use std::sync::Arc;

const SWITCHES: ServerSwitches = ServerSwitches {
    file: SERVERS,
    servers: "mcpServers",
    off: ("disabled", true),
    disabled_tools: "disabledTools",
};

pub fn for_project(limit: &Limit, settings: &[Arc<Settings>]) -> Option<Guard> {
    match limit.action {
        Action::Read if limit.highest == Answer::Denied => ignoring(limit, IGNORED),
        _ => SWITCHES.guard(limit, settings),
    }
}

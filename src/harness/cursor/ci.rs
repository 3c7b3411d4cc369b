//! `cursor-agent -p`, which reads none of the editor's lists.

use super::{
    access::Resolved,
    settings::{EDITOR, SANDBOX_FILE},
};
use crate::{
    access::{Access, Answer},
    document::Quote,
    harness::{
        ci::{self, Launch, Launcher, Overrides},
        contract::Project,
        format::Format,
        settings::Settings,
    },
};
use std::sync::Arc;

pub const JOBS: Format = ci::format(
    |input| ci::load(input, &LAUNCHER),
    |input| ci::callers(input, &LAUNCHER),
);

static LAUNCHER: Launcher = Launcher {
    bypass,
    ..Launcher::new("cursor", &["cursor-agent", "agent"], access)
};

fn bypass(launch: &Launch) -> Option<Quote> {
    launch.flag(&["--force", "-f", "--yolo"])
}

fn access(launch: &Launch, project: &[Arc<Settings>]) -> Access {
    let mut overrides = Overrides::new(&launch.start);
    if let Some(off) = launch
        .value(&["--sandbox"])
        .filter(|mode| mode.text == "disabled")
    {
        overrides.set(&["type"], "insecure_none", &off.quote);
    }
    let kept = project.iter().filter(|file| file.name != EDITOR).cloned();
    let mut access = Resolved::new(&overrides.over(SANDBOX_FILE, kept))
        .session()
        .access;
    if let Some(flag) = bypass(launch) {
        access = access.instead_of_asking(Answer::Allowed, &flag, &|_| true);
    }
    launch.unattended(access, None)
}

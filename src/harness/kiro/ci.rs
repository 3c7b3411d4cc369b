//! `kiro-cli chat --no-interactive`.

use super::{access::Resolved, agent::approved_by, names};
use crate::{
    access::{Access, Answer, Grant, Layer},
    document::Quote,
    harness::{
        ci::{self, Launch, Launcher},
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
    is_at_work: |launch| launch.first_argument() == "chat",
    bypass,
    may_be_limited: |launch| launch.flag(&["--agent"]).is_some(),
    ..Launcher::new("kiro", &["kiro-cli"], access)
};

fn bypass(launch: &Launch) -> Option<Quote> {
    launch.flag(&["--trust-all-tools", "-a"])
}

fn access(launch: &Launch, project: &[Arc<Settings>]) -> Access {
    let trusted: Vec<ci::Word> = launch
        .values(&["--trust-tools"])
        .into_iter()
        .flat_map(ci::Word::names)
        .collect();
    let mut grants = Vec::new();
    for tool in &trusted {
        for capability in approved_by(&tool.text).iter() {
            grants.push(Grant::stated(
                capability.action(),
                names::targets(&tool.text),
                Answer::Allowed,
                &tool.quote,
            ));
        }
    }
    let mut access = Resolved::new(project).access(Layer::default(), grants, Vec::new(), None);
    if let Some(flag) = bypass(launch) {
        access = access.instead_of_asking(Answer::Allowed, &flag, &|_| true);
    }
    launch.unattended(access, trusted.iter().find(|tool| tool.is_variable()))
}

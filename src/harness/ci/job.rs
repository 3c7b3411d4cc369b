//! A step that starts an agent, and what it lets an outsider have that agent do.

use super::{
    conditions::Chance,
    launch::{Launch, Launcher},
};
use crate::{
    access::{Access, Action, Answer, Confinement, Hold, Request},
    document::Quote,
    harness::settings::Settings,
};
use std::sync::Arc;

/// A step that starts an agent.
pub struct Job {
    pub(super) launcher: &'static Launcher,
    pub(super) launch: Launch,
    /// What starts it.
    pub triggers: Vec<String>,
    /// The ways in which someone who can't write to the repository may start it, the surest first.
    pub openings: Vec<Opening>,
}

#[derive(Clone)]
pub struct Opening {
    pub trigger: String,
    pub chance: Chance,
    pub quote: Quote,
}

/// What an agent that outsiders can reach may do with nobody to stop it.
pub struct Exposure<'a> {
    pub opening: &'a Opening,
    pub example: Request,
    /// The line in the job that lets it, or else the one that starts the agent.
    pub quote: Quote,
    pub is_certain: bool,
}

/// Whoever may run one of these may run anything.
const ANY_CODE: [&str; 8] = [
    "bash script.sh",
    "sh script.sh",
    "python3 script.py",
    "python script.py",
    "node script.js",
    "npx some-package",
    "uv run script.py",
    "./some-program",
];

impl Job {
    /// Its flags and inputs, over the project's `settings`.
    pub fn access(&self, settings: &[Arc<Settings>]) -> Access {
        let mut access = (self.launcher.access)(&self.launch, settings);
        let part = |hold: Hold, quote: &Quote| Confinement {
            name: "the job's trigger".to_owned(),
            hold,
            quote: Some(quote.clone()),
        };
        access
            .confinement
            .push(part(Hold::Holds, &self.launch.start));
        for opening in &self.openings {
            access.confinement.push(part(
                Hold::Lets(format!("outsiders on `{}`", opening.trigger)),
                &opening.quote,
            ));
        }
        access
    }

    pub fn exposure(&self, settings: &[Arc<Settings>]) -> Option<Exposure<'_>> {
        let opening = self.openings.first()?;
        let access = self.access(settings);
        let commands = ANY_CODE.iter().filter(|_| !access.shell.is_sandboxed);
        let mut requests: Vec<Request> = commands
            .map(|command| Request::new(Action::Run, command))
            .collect();
        // Without its shell, an agent that is never asked can still rewrite what later steps run.
        let write = Request::new(Action::Write, "Makefile");
        let bypass = (self.launcher.bypass)(&self.launch);
        requests.extend(
            bypass
                .is_some_and(|flag| access.decide(&write).because().contains(&&flag))
                .then_some(write),
        );
        let with = |answer: Answer| {
            requests
                .iter()
                .find(|request| access.decide(request).answer() == answer)
        };
        let example = with(Answer::Allowed).or_else(|| with(Answer::Unknown))?;
        let decision = access.decide(example);
        let own = decision
            .because()
            .into_iter()
            .find(|quote| quote.path() == self.launch.start.path());
        Some(Exposure {
            opening,
            quote: own.unwrap_or(&self.launch.start).clone(),
            is_certain: opening.chance == Chance::Yes
                && decision.answer() == Answer::Allowed
                && !self.launch.is_wrapped
                && !(self.launcher.may_be_limited)(&self.launch),
            example: example.clone(),
        })
    }
}

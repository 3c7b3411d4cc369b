//! Jobs in GitHub Actions and GitLab that start a coding agent. This folder finds them and says who
//! can start them; each harness's `ci` turns its own flags into access.

mod conditions;
mod github;
mod gitlab;
mod launch;
mod overrides;
mod word;

pub use conditions::Chance;
pub(super) use launch::{Launch, Launcher};
pub(super) use overrides::Overrides;
pub(super) use word::Word;

use super::{
    format::{Component, Format, Input, Kind, Place},
    part::Part,
    settings::Settings,
};
use crate::{
    access::{Access, Action, Answer, Confinement, Hold, Request},
    document::{Fault, Quote},
};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A step that starts an agent.
pub struct Job {
    launcher: &'static Launcher,
    launch: Launch,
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

/// A harness passes `load` and `callers` on with its launcher.
pub(super) const fn format(
    load: fn(&Input) -> Result<Vec<Component>, Fault>,
    callers: fn(&Input) -> Vec<String>,
) -> Format {
    Format::new(Kind::CiJob, claims, load).referring(callers)
}

/// CI reads these only at the top of a repository.
fn claims(path: &str) -> Option<Place<'_>> {
    let is_yaml = path.ends_with(".yml") || path.ends_with(".yaml");
    (is_yaml && (github::claims(path) || gitlab::claims(path))).then_some(Place {
        project: "",
        folder: "",
        name: path,
    })
}

/// The folder whose workflows may call this file.
pub(super) fn callers(input: &Input, launcher: &Launcher) -> Vec<String> {
    let is_called = github::is_called(input) && launcher.is_named_in(input.text());
    Vec::from_iter(is_called.then(|| github::WORKFLOWS.to_owned()))
}

/// A file that starts no agent is none of our business, whatever else is wrong with it.
pub(super) fn load(input: &Input, launcher: &'static Launcher) -> Result<Vec<Component>, Fault> {
    if !launcher.is_named_in(input.text()) {
        return Ok(Vec::new());
    }
    let found = if github::claims(&input.source.path) {
        github::jobs(input, launcher)
    } else {
        gitlab::jobs(input, launcher)
    };
    let jobs = match found {
        Err(_) if !launcher.is_started_in(input.source) => Vec::new(),
        found => found?,
    };
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    let mut components = Vec::new();
    for (name, mut job) in jobs {
        let count = counts
            .entry(name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        let name = if *count == 1 {
            name
        } else {
            format!("{name}.{count}")
        };
        job.openings.retain(|opening| opening.chance > Chance::No);
        job.openings
            .sort_by_key(|opening| std::cmp::Reverse(opening.chance));
        let autoruns = (launcher.autoruns)(&job.launch);
        let part = Part {
            span: job.launch.start.span.clone(),
            configuration: autoruns
                .iter()
                .map(|autorun| autorun.quote.span.clone())
                .collect(),
            autoruns,
            job: Some(Arc::new(job)),
            ..Part::new(Kind::CiJob, &name, input.source)
        };
        components.push(part.into());
    }
    Ok(components)
}

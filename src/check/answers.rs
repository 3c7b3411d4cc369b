//! May this actor do this?

use super::{access_changes::Actor, assessment::Assessment, unit::Holder};
use crate::{
    access::{Access, Action, Answer, Request},
    document::closest,
    error::{Error, Result},
    harness::{self, HARNESSES, Reading},
    model::Target,
};
use serde::Serialize;

/// Whom a request is put to.
pub struct Asked<'a> {
    /// By default, each that is in use.
    pub harness: Option<Target>,
    /// `session`, `agent:NAME` or `*`.
    pub actor: &'a str,
    /// The folder that the question is asked in, from the repository's root.
    pub folder: &'a str,
}

#[derive(Serialize)]
pub struct Reply {
    pub harness: Target,
    pub actor: String,
    /// The folder that the harness is started in.
    pub project: String,
    pub answer: Answer,
    /// Empty for a default.
    pub because: Vec<Line>,
    /// False for an agent that its harness drops, which is answered by what it states.
    pub loaded: bool,
    /// An allowed command that does the same as a denied request.
    pub way_round: Option<Request>,
}

#[derive(Serialize)]
pub struct Line {
    pub path: String,
    pub line: usize,
    pub text: String,
}

fn reply(actor: Actor, access: &Access, loaded: bool, request: &Request) -> Reply {
    let decision = access.decide(request);
    let because = decision.because().into_iter().map(|quote| Line {
        path: quote.path().to_owned(),
        line: quote.line(),
        text: quote.text(),
    });
    Reply {
        harness: actor.harness,
        actor: actor.name(),
        project: actor.project,
        answer: decision.answer(),
        because: because.collect(),
        loaded,
        way_round: access
            .way_round(request)
            .filter(|_| decision.answer() == Answer::Denied),
    }
}

/// The project that a folder belongs to: the nearest at or above it that has a harness's files.
fn project_of<'a>(assessment: &'a Assessment, folder: &str) -> &'a str {
    let resolved = assessment
        .resolutions
        .0
        .keys()
        .map(|(_, project)| project.as_str());
    let projects = resolved.chain(
        assessment
            .units
            .iter()
            .map(|unit| unit.agent().project.as_str()),
    );
    projects
        .filter(|project| format!("{folder}/").starts_with(project))
        .max_by_key(|project| project.len())
        .unwrap_or_default()
}

/// A relative path as it is spelt from `project`, given that it was typed in `folder`.
fn from_project(request: &Request, folder: &str, project: &str) -> Request {
    let is_relative = matches!(request.action, Action::Read | Action::Write)
        && !request.target.starts_with(['/', '~']);
    match format!("{folder}/")
        .strip_prefix(project)
        .filter(|_| is_relative && !folder.is_empty())
    {
        Some(between) => Request::new(request.action, &format!("{between}{}", request.target)),
        None => request.clone(),
    }
}

pub fn answers(assessment: &Assessment, request: &Request, asked: &Asked) -> Result<Vec<Reply>> {
    let mut harnesses = asked
        .harness
        .and_then(harness::named)
        .map_or_else(|| assessment.harnesses_in_use(), |named| vec![named]);
    if harnesses.is_empty() {
        harnesses = HARNESSES.to_vec();
    }
    let project = project_of(assessment, asked.folder);
    let mut replies = Vec::new();
    if matches!(asked.actor, "session" | "*") {
        let request = from_project(request, asked.folder, project);
        let actor = |harness: Target| Actor {
            harness,
            project: project.to_owned(),
            agent: None,
        };
        replies.extend(harnesses.iter().map(|harness| {
            reply(
                actor(harness.id()),
                &assessment.session(*harness, project),
                true,
                &request,
            )
        }));
    }
    let wanted = match asked.actor.split_once(':') {
        _ if asked.actor == "session" => return Ok(replies),
        _ if asked.actor == "*" => None,
        Some(("agent", name)) => Some(name),
        Some(_) => {
            return Err(Error::new(format!("`{}` is no actor", asked.actor))
                .help("write `session`, `agent:NAME` or '*'"));
        }
        None => Some(asked.actor),
    };
    let units = assessment.agents().filter(|unit| {
        wanted.is_none_or(|name| unit.agent().name == name || unit.fault().is_some())
    });
    let mut holders: Vec<Holder> = units
        .flat_map(|unit| unit.holders())
        .filter(|holder| wanted.is_none_or(|name| holder.name == name))
        .collect();
    if wanted.is_some()
        && holders
            .iter()
            .any(|holder| holder.agent().project == project)
    {
        holders.retain(|holder| holder.agent().project == project);
    }
    for holder in &holders {
        let actor = |harness: Target| Actor {
            harness,
            project: holder.agent().project.clone(),
            agent: Some(holder.name.to_owned()),
        };
        let is_asked = |id: Target| harnesses.iter().any(|harness| harness.id() == id);
        let request = from_project(request, asked.folder, &holder.agent().project);
        if !holder.is_readable() {
            let owner = assessment
                .view
                .discovery
                .classify(holder.path)
                .agent_of()
                .filter(|owner| is_asked(owner.id()));
            replies.extend(owner.map(|owner| unknown(actor(owner.id()), holder, &request)));
            continue;
        }
        let is_shadowed = |reading: &Reading| {
            assessment
                .holders_named(reading.harness, &holder.agent().project, holder.name)
                .next()
                .is_some()
        };
        let borrowed = holder
            .borrowed
            .iter()
            .filter(|reading| reading.loaded && !is_shadowed(reading));
        for reading in holder
            .reading
            .into_iter()
            .chain(borrowed)
            .filter(|reading| is_asked(reading.harness))
        {
            replies.push(reply(
                actor(reading.harness),
                &reading.access,
                reading.loaded && !holder.unit.is_stopped,
                &request,
            ));
        }
    }
    match wanted.filter(|_| replies.is_empty()) {
        Some(name) => Err(no_such_agent(assessment, name, !holders.is_empty())),
        None => Ok(replies),
    }
}

fn unknown(actor: Actor, holder: &Holder, request: &Request) -> Reply {
    let text = holder
        .unit
        .fault()
        .map(|fault| fault.message.clone())
        .unwrap_or_default();
    let because = vec![Line {
        path: holder.path.to_owned(),
        line: 1,
        text,
    }];
    Reply {
        answer: Answer::Unknown,
        because,
        ..reply(actor, &Access::default(), true, request)
    }
}

fn no_such_agent(assessment: &Assessment, name: &str, exists: bool) -> Error {
    if exists {
        return Error::new(format!("that harness reads no file of `{name}`"))
            .help("leave `--harness` out; for a role, run `persona-audit sync` first");
    }
    let names: Vec<&str> = assessment
        .agents()
        .map(|unit| unit.agent().name.as_str())
        .collect();
    let help = closest(name, &names).map_or(
        "`persona-audit permissions` lists them".to_owned(),
        |meant| format!("did you mean `agent:{meant}`?"),
    );
    Error::new(format!("no agent is called `{name}`")).help(help)
}

//! May this actor do this?

use super::{actor::Actor, assessment::Assessment, unit::Holder};
use crate::{
    access::{Access, Action, Answer, Request},
    document::closest,
    error::{Error, Result},
    harness::{self, HARNESSES, Harness, Kind, Reading},
    model::{Line, Target},
};
use serde::Serialize;

/// Whom a request is put to.
pub struct Asked<'a> {
    /// By default, each that is in use.
    pub harness: Option<Target>,
    /// `session`, `*`, or a kind and a name, as in `agent:NAME`.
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

fn reply(actor: Actor, access: &Access, loaded: bool, request: &Request) -> Reply {
    let decision = access.decide(request);
    let because = decision.because().into_iter().map(Line::from);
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
        .parts
        .of_sessions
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
    let question = Question {
        assessment,
        request,
        harnesses,
        folder: asked.folder,
        project: project_of(assessment, asked.folder),
    };
    let (kind, name) = match asked.actor.split_once(':') {
        _ if asked.actor == "session" => return Ok(question.of_sessions()),
        _ if asked.actor == "*" => {
            let invoked = Kind::INVOKED
                .into_iter()
                .flat_map(|kind| question.of_invoked(kind, None));
            return Ok(question
                .of_sessions()
                .into_iter()
                .chain(question.of_agents(None))
                .chain(invoked)
                .collect());
        }
        Some((kind, name)) => {
            let known = Kind::INVOKED
                .into_iter()
                .chain([Kind::Agent])
                .find(|known| known.name().eq_ignore_ascii_case(kind));
            let help =
                "write `session`, `agent:NAME`, `skill:NAME`, `command:NAME`, `ci_job:NAME` or '*'";
            (
                known.ok_or_else(|| {
                    Error::new(format!("`{}` is no actor", asked.actor)).help(help)
                })?,
                name,
            )
        }
        None => (Kind::Agent, asked.actor),
    };
    let replies = match kind {
        Kind::Agent => question.of_agents(Some(name)),
        _ => question.of_invoked(kind, Some(name)),
    };
    if replies.is_empty() {
        Err(no_such_actor(assessment, kind, name))
    } else {
        Ok(replies)
    }
}

struct Question<'a> {
    assessment: &'a Assessment,
    request: &'a Request,
    harnesses: Vec<&'static dyn Harness>,
    folder: &'a str,
    /// The project that `folder` belongs to.
    project: &'a str,
}

impl Question<'_> {
    fn of_sessions(&self) -> Vec<Reply> {
        let request = from_project(self.request, self.folder, self.project);
        let of_one = |harness: &&dyn Harness| {
            let session = self.assessment.session(*harness, self.project);
            reply(
                Actor::session(harness.id(), self.project),
                &session,
                true,
                &request,
            )
        };
        self.harnesses.iter().map(of_one).collect()
    }

    /// The session's hooks and servers go on while another actor is active.
    fn reply(&self, actor: Actor, access: &Access, loaded: bool, request: &Request) -> Reply {
        let session = (request.action == Action::Start).then(|| {
            self.assessment
                .access_of(&Actor::session(actor.harness, &actor.project))
        });
        match session.flatten() {
            Some(mut both) => {
                both.autoruns.extend(access.autoruns.iter().cloned());
                reply(actor, &both, loaded, request)
            }
            None => reply(actor, access, loaded, request),
        }
    }

    /// A harness that only takes another's skill for its text gives it the session's access.
    fn of_invoked(&self, kind: Kind, wanted: Option<&str>) -> Vec<Reply> {
        let mut replies = Vec::new();
        let all = self.assessment.parts.invoked();
        for invoked in
            all.filter(|it| it.part.kind == kind && wanted.is_none_or(|name| it.part.name == name))
        {
            let (file, part) = (invoked.file, invoked.part);
            let request = from_project(self.request, self.folder, &file.project);
            for harness in &self.harnesses {
                let access = match harness.id() {
                    id if id == invoked.harness().id() => {
                        invoked.access(&self.assessment.resolutions)
                    }
                    id if !file.is_in_plugin && file.claim.format.also_read_by.contains(&id) => {
                        self.assessment.session(*harness, &file.project)
                    }
                    _ => continue,
                };
                replies.push(self.reply(
                    Actor::new(harness.id(), &file.project, kind, &part.name),
                    &access,
                    part.loaded,
                    &request,
                ));
            }
        }
        replies
    }

    fn of_agents(&self, wanted: Option<&str>) -> Vec<Reply> {
        let (assessment, project) = (self.assessment, self.project);
        let mut replies = Vec::new();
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
            let actor = |harness: Target| {
                Actor::new(harness, &holder.agent().project, Kind::Agent, holder.name)
            };
            let is_asked = |id: Target| self.harnesses.iter().any(|harness| harness.id() == id);
            let request = from_project(self.request, self.folder, &holder.agent().project);
            if !holder.is_readable() {
                let owner = assessment
                    .view
                    .agent_of(holder.path)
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
                replies.push(self.reply(
                    actor(reading.harness),
                    &reading.access,
                    reading.loaded && !holder.unit.is_stopped,
                    &request,
                ));
            }
        }
        replies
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

fn no_such_actor(assessment: &Assessment, kind: Kind, name: &str) -> Error {
    let components = assessment.components();
    let names: Vec<&str> = components
        .iter()
        .filter(|it| it.kind == kind)
        .map(|it| it.name.as_str())
        .collect();
    if names.contains(&name) {
        return Error::new(format!("that harness reads no file of `{name}`"))
            .help("leave `--harness` out; for a role, run `persona-audit sync` first");
    }
    let in_plugin = names
        .iter()
        .copied()
        .find(|known| known.ends_with(&format!(":{name}")));
    let help = in_plugin.or(closest(name, &names)).map_or(
        "`persona-audit permissions` lists them".to_owned(),
        |meant| format!("did you mean `{}:{meant}`?", kind.name()),
    );
    Error::new(format!("no {} is called `{name}`", kind.words())).help(help)
}

//! All that a snapshot holds: its components, its sessions, what starts by itself, and what was not read.

use super::{actor::Actor, assessment::Assessment, load::Loaded, unit::Unit, unread::Unread};
use crate::{
    access::{Access, Action, Answer, AutorunKind, Confinement, Hold, Request, SANDBOX},
    document::{Source, secrets},
    harness::{Chance, Component, Kind, Ownership},
    model::{Line, Target},
};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct ComponentRow {
    pub kind: Kind,
    pub name: String,
    pub path: String,
    pub line: usize,
    pub harnesses: Vec<Target>,
    pub loaded: bool,
    #[serde(flatten)]
    pub job: Option<JobRow>,
}

#[derive(Clone, Debug, Serialize)]
pub struct JobRow {
    pub triggers: Vec<String>,
    /// Whether someone who can't write to the repository can start it.
    pub outsiders: Chance,
}

#[derive(Serialize)]
pub struct SessionRow {
    pub harness: Target,
    pub project: String,
    /// The answer to an everyday request of each action that no grant names.
    pub otherwise: IndexMap<Action, Answer>,
    pub allowed: Vec<GrantRow>,
    pub asked: Vec<GrantRow>,
    pub denied: Vec<GrantRow>,
    /// What holds allowed requests in.
    pub confinement: Vec<String>,
}

#[derive(Serialize)]
pub struct GrantRow {
    pub action: Action,
    #[serde(flatten)]
    pub line: Line,
}

#[derive(Clone, Debug, Serialize)]
pub struct AutorunRow {
    pub kind: &'static str,
    pub name: String,
    /// Its command line or address.
    pub target: String,
    /// A hook's event, or else `start` or `invoked`.
    pub when: String,
    pub answer: Answer,
    pub harness: Target,
    pub actor: String,
    pub project: String,
    pub path: String,
    pub line: usize,
    /// The committed files that it runs.
    pub scripts: Vec<String>,
    #[serde(skip)]
    pub label: String,
}

impl Assessment {
    /// One that several harnesses load is listed once, with all of them.
    pub fn components(&self) -> Vec<ComponentRow> {
        let in_use = self.harnesses_in_use();
        let is_listed = |file: &&std::sync::Arc<Loaded>| {
            file.claim.format.ownership != Ownership::Borrowed
                || in_use.iter().any(|it| it.id() == file.claim.harness.id())
        };
        let of_files = self
            .parts
            .files
            .iter()
            .filter(is_listed)
            .flat_map(|file| components_in(file));
        let mut distinct: IndexMap<(Kind, String, usize, String), ComponentRow> = IndexMap::new();
        for row in self.agents().filter_map(of_agent).chain(of_files) {
            // Each harness may put its own plug-in's name before a skill's.
            let name = row.name.rsplit(':').next().unwrap_or_default().to_owned();
            let known = distinct
                .entry((row.kind, row.path.clone(), row.line, name))
                .or_insert(row.clone());
            let further: Vec<Target> = row
                .harnesses
                .into_iter()
                .filter(|id| !known.harnesses.contains(id))
                .collect();
            known.harnesses.extend(further);
        }
        let mut rows: Vec<ComponentRow> = distinct
            .into_values()
            .filter(|row| !self.view.terms.excludes(&row.path))
            .filter(|row| row.kind == Kind::Agent || self.config().paths.cover(&row.path))
            .collect();
        rows.sort_by(|one, other| {
            (one.kind, &one.path, one.line).cmp(&(other.kind, &other.path, other.line))
        });
        rows
    }

    /// Each harness in use, at the top and in each folder with settings of its own.
    pub fn sessions(&self) -> Vec<(Actor, Access)> {
        let mut all = Vec::new();
        for harness in self.harnesses_in_use() {
            let places = self.parts.of_sessions.iter();
            let own = places.filter(|((id, project), files)| {
                *id == harness.id() && !project.is_empty() && files.iter().any(|file| file.is_own())
            });
            for project in [""]
                .into_iter()
                .chain(own.map(|((_, project), _)| project.as_str()))
            {
                all.push((
                    Actor::session(harness.id(), project),
                    self.session(harness, project),
                ));
            }
        }
        all
    }

    /// Every actor's, the sessions' first.
    pub fn autoruns(&self) -> Vec<AutorunRow> {
        let mut rows: Vec<AutorunRow> = self
            .sessions()
            .iter()
            .flat_map(|(actor, access)| autorun_rows(actor, access))
            .collect();
        for holder in self.agents().flat_map(Unit::holders) {
            let Some(reading) = holder.reading.filter(|reading| reading.loaded) else {
                continue;
            };
            let actor = Actor::new(
                reading.harness,
                &holder.agent().project,
                Kind::Agent,
                holder.name,
            );
            rows.extend(autorun_rows(&actor, &reading.access));
        }
        for invoked in self
            .parts
            .invoked()
            .filter(|invoked| !invoked.part.autoruns.is_empty())
        {
            let actor = Actor::new(
                invoked.harness().id(),
                &invoked.file.project,
                invoked.part.kind,
                &invoked.part.name,
            );
            rows.extend(autorun_rows(&actor, &invoked.access(&self.resolutions)));
        }
        rows
    }
}

fn of_agent(unit: &Unit) -> Option<ComponentRow> {
    let (agent, holders) = (unit.agent(), unit.holders());
    let own = holders.iter().filter_map(|holder| holder.reading);
    let borrowed = holders
        .iter()
        .flat_map(|holder| holder.borrowed)
        .filter(|reading| reading.loaded);
    let harnesses: indexmap::IndexSet<Target> = own
        .clone()
        .chain(borrowed)
        .map(|reading| reading.harness)
        .collect();
    (agent.role().is_some() || agent.is_hand_written()).then(|| ComponentRow {
        job: None,
        kind: Kind::Agent,
        name: agent.name.clone(),
        path: agent.path.to_string(),
        line: agent.text.position(agent.region.start).0,
        harnesses: harnesses.into_iter().collect(),
        loaded: unit.fault().is_none()
            && !unit.is_stopped
            && own.clone().any(|reading| reading.loaded),
    })
}

/// A file of hooks or servers is listed as each of them.
fn components_in(file: &Loaded) -> Vec<ComponentRow> {
    let format = file.claim.format;
    let row = |kind: Kind, name: &str, source: &Source, at: usize, loaded: bool| ComponentRow {
        kind,
        name: name.to_owned(),
        path: source.path.to_string(),
        line: source.text.position(at).0,
        harnesses: [file.claim.harness.id()]
            .iter()
            .chain(format.also_read_by)
            .copied()
            .collect(),
        loaded,
        job: None,
    };
    let mut rows = Vec::new();
    for component in &file.components {
        match component {
            Component::Settings(settings) if !settings.is_foreign => {
                let is_lost = settings.remarks.iter().any(|remark| remark.loses_file);
                rows.push(row(
                    Kind::Settings,
                    &settings.name,
                    &settings.source,
                    0,
                    !is_lost,
                ));
            }
            Component::Part(part) => {
                let is_list = matches!(part.kind, Kind::Hook | Kind::McpServer);
                let before = rows.len();
                for autorun in part.autoruns.iter().filter(|_| part.kind.shapes_session()) {
                    let kind = match autorun.kind {
                        AutorunKind::Server => Kind::McpServer,
                        AutorunKind::Hook => Kind::Hook,
                        _ => continue,
                    };
                    rows.push(row(
                        kind,
                        &autorun.name,
                        &part.source,
                        autorun.quote.span.start,
                        part.loaded,
                    ));
                }
                let is_unlisted = rows.len() == before
                    && format.kind != Kind::Settings
                    && format.ownership != Ownership::Borrowed;
                if !is_list || is_unlisted {
                    let kind = if is_list { Kind::Settings } else { part.kind };
                    let job = part.job.as_ref().map(|job| JobRow {
                        triggers: job.triggers.clone(),
                        outsiders: job
                            .openings
                            .first()
                            .map_or(Chance::No, |opening| opening.chance),
                    });
                    rows.push(ComponentRow {
                        job,
                        ..row(kind, &part.name, &part.source, part.span.start, part.loaded)
                    });
                }
            }
            _ => {}
        }
    }
    rows
}

fn autorun_rows(actor: &Actor, access: &Access) -> Vec<AutorunRow> {
    let rows = access.autoruns.iter().map(|autorun| AutorunRow {
        kind: autorun.kind.id(),
        name: autorun.name.clone(),
        target: secrets::masked(&autorun.target).into_owned(),
        when: match autorun.kind {
            AutorunKind::Hook => autorun.name.clone(),
            _ if actor.active.is_some() => "invoked".to_owned(),
            _ => "start".to_owned(),
        },
        answer: autorun.answer,
        harness: actor.harness,
        actor: actor.name(),
        project: actor.project.clone(),
        path: autorun.quote.path().to_owned(),
        line: autorun.quote.line(),
        scripts: autorun
            .scripts
            .iter()
            .map(|script| script.source.path.to_string())
            .collect(),
        label: autorun.label(),
    });
    rows.collect()
}

impl SessionRow {
    pub fn new(actor: &Actor, access: &Access) -> Self {
        const EVERYDAY: [&str; 6] = [
            "some-program",
            "some/file",
            "some/file",
            "https://some.example/",
            "some-server/tool",
            "some-agent",
        ];
        let everyday = Action::GRANTED.into_iter().zip(EVERYDAY);
        let answered = everyday.map(|(action, target)| {
            (
                action,
                access.decide(&Request::new(action, target)).answer(),
            )
        });
        let otherwise: IndexMap<Action, Answer> = answered.collect();
        let grants = access.stated_grants();
        let with = |answer: Answer| {
            let mut seen = FxHashSet::default();
            let stated = grants
                .iter()
                .filter(|grant| grant.answer == answer)
                .filter_map(|grant| Some((grant.action, grant.quote.as_ref()?)));
            let distinct = stated
                .filter(|(action, quote)| seen.insert((*action, quote.path(), quote.span.start)));
            distinct
                .map(|(action, quote)| GrantRow {
                    action,
                    line: quote.into(),
                })
                .collect()
        };
        // A harness's default only counts where it is what lets commands run unasked.
        let is_by_default =
            |part: &Confinement| part.name == SANDBOX && otherwise[&Action::Run] == Answer::Allowed;
        let holding = access.confinement.iter().filter(|part| {
            part.hold == Hold::Holds && (part.quote.is_some() || is_by_default(part))
        });
        let holding: indexmap::IndexSet<String> = holding.map(|part| part.name.clone()).collect();
        Self {
            harness: actor.harness,
            project: actor.project.clone(),
            otherwise,
            allowed: with(Answer::Allowed),
            asked: with(Answer::Asked),
            denied: with(Answer::Denied),
            confinement: holding.into_iter().collect(),
        }
    }
}

/// What `permissions` shows beside the agents.
#[derive(Default, Serialize)]
pub struct Inventory {
    pub sessions: Vec<SessionRow>,
    pub autoruns: Vec<AutorunRow>,
    pub components: Vec<ComponentRow>,
    pub unread: Vec<Unread>,
}

impl Inventory {
    pub fn of(assessment: &Assessment) -> Self {
        let sessions = assessment.sessions();
        let mut all = Self {
            sessions: sessions
                .iter()
                .map(|(actor, access)| SessionRow::new(actor, access))
                .collect(),
            autoruns: assessment.autoruns(),
            components: assessment.components(),
            unread: assessment.unread(),
        };
        let paths = &assessment.config().paths;
        all.sessions.retain(|row| {
            let mut grants = row.allowed.iter().chain(&row.asked).chain(&row.denied);
            paths.cover(&row.project) || grants.any(|grant| paths.cover(&grant.line.path))
        });
        all.autoruns
            .retain(|row| paths.cover(&row.project) || paths.cover(&row.path));
        all.unread.retain(|row| paths.cover(&row.path));
        all
    }
}

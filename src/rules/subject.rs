//! What rules look at.

use super::sink::Site;
use crate::{
    access::{Autorun, Change, Excess, Limit, Request},
    compile::{Compiled, Prompt},
    document::{Fault, Passage, Quote, Span, Text},
    harness::{self, Part, Reading, Settings},
    model::{Accepted, Addition, Capabilities, Config, Core, Finding, Role, Target},
    persona::{self, Archetypes, Persona, Report, aiox, copy::WholeCopy, estimate_tokens},
    prose::{self, Claim, ClaimKind},
};
use std::sync::{Arc, OnceLock};

pub enum Subject<'a> {
    /// A role or a hand-written agent, by itself.
    Agent(&'a Agent),
    /// A valid role with its fresh outputs.
    Build(&'a Build<'a>),
    /// A role, and an earlier one that compiles to the same place.
    Clash(&'a Agent, &'a Agent),
    Drift(&'a Drift<'a>),
    /// An output that is no drift, though its bytes are not what was compiled.
    Restyled(Site<'a>, Span),
    Settings(Site<'a>, &'a Settings),
    Part(Site<'a>, &'a Part),
    /// A CI job, and what outsiders can have its agent do.
    Exposure(Site<'a>, &'a Part, &'a harness::Exposure<'a>),
    Unreadable(Site<'a>, &'a Fault),
    /// A fault in the configuration of a project below the top.
    ProjectConfig(Site<'a>, &'a Fault),
    /// All the agents of a snapshot.
    Team(&'a Team<'a>),
    /// An agent's capabilities that no earlier version of it had.
    Gain(&'a Gainer<'a>),
    /// Any other answer that rose, or confinement that gave way.
    Widening(&'a Widening<'a>),
    /// A role's output that was edited to grant these capabilities, and the core's ceiling.
    Edited(&'a Agent, &'a Reading, Capabilities, Capabilities),
    /// An AIOX agent, and a way in which it declares more than it did.
    Declaration(&'a Agent, &'a str),
    Breach(&'a Breach<'a>),
    /// A limit that a session keeps to as far as its harness can express, which is not all the way.
    Inexpressible(&'a Breach<'a>),
    /// An autorun that the core does not approve.
    Unapproved(Offender<'a>, &'a Autorun),
    CoreChange(&'a CoreChange<'a>),
    PolicyChange(&'a PolicyChange<'a>),
    /// An exception that excuses nothing, and whether it is still in date.
    Unused(Site<'a>, &'a Accepted, bool),
    Persona(&'a Agent, &'a Persona, &'a Cast<'a>),
    /// What is wrong with `archetype-vocabulary.yaml`.
    Vocabulary(Site<'a>, &'a [persona::Remark]),
    Report(Site<'a>, &'a Report, &'a Cast<'a>),
    /// A checklist or a workflow.
    Document(Site<'a>, DocumentKind, &'a Cast<'a>),
    /// Another generator's copy, and the source that it names if that exists.
    Copy(Site<'a>, &'a WholeCopy, Option<&'a Text>),
}

/// One definition of an agent.
pub struct Agent {
    pub name: String,
    pub path: Arc<str>,
    /// The folder that holds its harness's folder.
    pub project: String,
    pub text: Arc<Text>,
    /// Its part of the file.
    pub region: Span,
    pub kind: Kind,
    /// A role's, if it has one.
    persona: Option<Box<Persona>>,
    claims: OnceLock<Vec<(usize, Claim)>>,
}

pub enum Kind {
    Role(Box<Role>, Vec<Fault>),
    /// As its own harness reads it, and as the others that open its folder do.
    HandWritten(Box<Reading>, Vec<Reading>),
    /// An AIOX agent that no harness loads as it stands.
    Aiox(Box<aiox::Agent>),
    /// Its file can't be read, but evidently states these.
    Unknown(Vec<Reading>),
}

impl Agent {
    pub fn new(name: String, path: Arc<str>, text: Arc<Text>, kind: Kind) -> Self {
        let persona = match &kind {
            Kind::Role(role, _) => Persona::of_role(role).map(Box::new),
            _ => None,
        };
        Self {
            name,
            path,
            project: String::new(),
            region: 0..text.len(),
            text,
            kind,
            persona,
            claims: OnceLock::new(),
        }
    }

    pub fn role(&self) -> Option<&Role> {
        match &self.kind {
            Kind::Role(role, _) => Some(role),
            _ => None,
        }
    }

    pub fn valid_role(&self) -> Option<&Role> {
        self.role()
            .filter(|_| matches!(&self.kind, Kind::Role(_, faults) if faults.is_empty()))
    }

    pub fn persona(&self) -> Option<&Persona> {
        match &self.kind {
            Kind::Aiox(aiox) => Some(&aiox.persona),
            _ => self.persona.as_deref(),
        }
    }

    /// What persona text adds to the prompt's estimated tokens, in percent.
    pub fn persona_overhead(&self, core: &Core) -> f64 {
        let (added, whole) = match (self.role(), self.persona()) {
            (Some(role), Some(persona)) => (
                estimate_tokens(&persona.directives()),
                estimate_tokens(&Prompt::new(role, core).text),
            ),
            // The model gets an AIOX file whole, so there it is the profile's block.
            (
                None,
                Some(Persona {
                    profile: Some(profile),
                    ..
                }),
            ) => {
                let block = self.text[profile.span.start..]
                    .lines()
                    .skip(1)
                    .take_while(|line| line.is_empty() || line.starts_with([' ', '\t']));
                (
                    estimate_tokens(&block.collect::<String>()),
                    estimate_tokens(&self.text),
                )
            }
            _ => return 0.0,
        };
        100.0 * added as f64 / whole.saturating_sub(added).max(1) as f64
    }

    /// Whether it is a file in a harness's folder, readable or not.
    pub fn is_hand_written(&self) -> bool {
        matches!(self.kind, Kind::HandWritten(..) | Kind::Unknown(_))
    }

    /// A hand-written agent as its own harness reads it.
    pub fn reading(&self) -> Option<&Reading> {
        match &self.kind {
            Kind::HandWritten(own, _) => Some(own),
            _ => None,
        }
    }

    /// What a role declares, or a hand-written agent gets.
    pub fn capabilities(&self) -> Capabilities {
        self.role()
            .map(|role| role.capabilities)
            .or(self.reading().map(Reading::effective))
            .unwrap_or_default()
    }

    pub fn site(&self) -> Site<'_> {
        Site {
            agent: Some(&self.name),
            harness: self.reading().map(|reading| reading.harness),
            ..Site::file(&self.path, &self.text)
        }
    }

    /// The file in which one of its passages stands.
    pub fn site_of<'a>(&'a self, passage: &'a Passage) -> Site<'a> {
        match &passage.elsewhere {
            Some(source) => Site {
                path: &source.path,
                text: &source.text,
                ..self.site()
            },
            None => self.site(),
        }
    }

    /// Everything that it says to the model.
    pub fn prose(&self) -> Vec<&Passage> {
        match &self.kind {
            Kind::Role(role, _) => role
                .prose()
                .chain(self.persona().into_iter().flat_map(Persona::prose))
                .collect(),
            Kind::HandWritten(own, _) => own.prose().collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn claims(
        &self,
        is_wanted: impl Fn(ClaimKind) -> bool,
    ) -> impl Iterator<Item = (&Passage, &Claim)> {
        let passages = self.prose();
        let claims: &[(usize, Claim)] = match self.reading() {
            Some(own) => own.definition.claims(),
            None => self
                .claims
                .get_or_init(|| prose::claims_in(passages.iter().copied())),
        };
        let wanted = claims
            .iter()
            .filter(move |(_, claim)| is_wanted(claim.kind));
        wanted.map(move |(place, claim)| (passages[*place], claim))
    }
}

pub struct Build<'a> {
    pub agent: &'a Agent,
    pub role: &'a Role,
    pub compiled: &'a Compiled,
    /// One for each output.
    pub read_backs: &'a [ReadBack],
}

/// A fresh output as its harness takes it.
pub struct ReadBack {
    pub reading: Reading,
    /// What it would get without the role's `harness` keys and the project's settings.
    pub plain: Capabilities,
    /// What it would get with those keys and without the settings; a hook counts as a shell.
    pub unconfigured: Capabilities,
    /// What the other harnesses that open its folder give it, where they have no output of their own.
    pub others: Vec<Reading>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DriftState {
    Stale,
    HandEdited,
    /// A different file is where the output belongs, and `sync` never wrote it.
    InTheWay,
    Conflict,
    /// It holds the markers of a merge conflict.
    Unmerged,
    Missing,
    Orphan,
    EditedOrphan,
    StaleLock,
}

pub struct Drift<'a> {
    pub state: DriftState,
    pub site: Site<'a>,
    /// The output's part of the file.
    pub region: Span,
    /// What is there, and what `sync` would put there.
    pub found: &'a str,
    pub fresh: &'a str,
    /// What the file grants beyond a fresh compile.
    pub widened: Capabilities,
    pub evidence: &'a str,
}

pub struct Team<'a> {
    pub members: Vec<&'a Agent>,
    /// Agents under `exclude`, which only a locked core still looks at.
    pub excluded: Vec<&'a Agent>,
    pub config: &'a Config,
    pub ceiling: Capabilities,
}

pub struct Gainer<'a> {
    pub agent: &'a Agent,
    /// The reading that gained, where that is not the agent's own: an edited output, or what a
    /// file that can't be read states.
    pub output: Option<&'a Reading>,
    pub gained: Capabilities,
    pub examples: Vec<&'a Request>,
}

pub struct Widening<'a> {
    pub site: Site<'a>,
    /// `None` if the line that caused it is gone.
    pub span: Option<Span>,
    pub change: &'a Change,
    /// `None` for the session.
    pub actor: Option<(harness::Kind, &'a str)>,
    /// All that a skill's own file newly approves, if the change is one of those.
    pub approvals: &'a [String],
    pub harness: Target,
    /// Whether the harness only opens a file that is another's.
    pub is_borrowed: bool,
    pub is_file_gone: bool,
}

/// An actor that the core is held against.
#[derive(Clone, Copy)]
pub struct Offender<'a> {
    pub harness: Target,
    pub project: &'a str,
    pub agent: Option<&'a Agent>,
    /// A skill, a command or a job. With neither, it is the session.
    pub part: Option<&'a Part>,
}

/// An actor whose answer to some request is higher than the core allows.
pub struct Breach<'a> {
    pub offender: Offender<'a>,
    pub limit: &'a Limit,
    pub excess: &'a Excess,
    /// The line that gives that answer; `None` for a default.
    pub because: Option<&'a Quote>,
    pub additions: &'a [Addition],
}

pub struct PolicyChange<'a> {
    /// The configuration after the change.
    pub site: Site<'a>,
    pub span: Span,
    pub words: String,
    pub hidden: Vec<&'a Finding>,
}

pub struct CoreChange<'a> {
    /// The configuration after the change.
    pub site: Site<'a>,
    pub before: &'a Core,
    pub after: &'a Core,
    /// An agent's file that the same change touches.
    pub touched: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DocumentKind {
    Report,
    Checklist,
    Workflow,
}

/// A snapshot's agents, as the persona rules see them.
pub struct Cast<'a> {
    pub agents: &'a [&'a Agent],
    pub archetypes: &'a Archetypes,
    pub strict: bool,
    pub core: &'a Core,
}

impl<'a> Cast<'a> {
    /// The persona that a file at `path` means by `name`. Ids repeat between squads, so the nearest wins.
    pub fn speaker(&self, name: &str, path: &str) -> Option<(&'a Agent, &'a Persona)> {
        let personas = self
            .agents
            .iter()
            .rev()
            .filter_map(|agent| Some((*agent, agent.persona()?)));
        let nearness = |agent: &Agent| {
            agent
                .path
                .split('/')
                .zip(path.split('/'))
                .take_while(|(one, other)| one == other)
                .count()
        };
        personas
            .filter(|(_, persona)| persona.answers_to(name))
            .max_by_key(|(agent, _)| nearness(agent))
    }
}

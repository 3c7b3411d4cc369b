//! Load: one file becomes what it defines, whatever the other files say.

use super::membership::Claimed;
use crate::{
    compile::{Lock, LockError},
    document::{self, Fault, Source, Span, Text, salvage},
    harness::{
        self, Claim, Component, Definition, Input, Kind as Loads, Ownership, Part, Referred,
        SharedFormat,
    },
    model::{Capabilities, Capability, Finding, Role, Severity, project_of_role},
    persona::{self, Persona, aiox},
    rules::{self, Agent, Kind, Site, Subject},
};
use indexmap::IndexMap;
use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::{Arc, OnceLock},
};

pub type Findings = Vec<Arc<Finding>>;

pub fn findings(subject: &Subject) -> Findings {
    rules::check(subject).into_iter().map(Arc::new).collect()
}

/// An agent, with the findings that need nothing else; those are made when first asked for.
pub struct Examined {
    pub agent: Agent,
    pub fault: Option<Fault>,
    findings: OnceLock<Findings>,
}

impl Examined {
    pub fn new(agent: Agent, fault: Option<Fault>) -> Arc<Self> {
        Arc::new(Self {
            agent,
            fault,
            findings: OnceLock::new(),
        })
    }

    pub fn is_done(&self) -> bool {
        self.findings.get().is_some()
    }

    pub fn findings(&self) -> &Findings {
        self.findings.get_or_init(|| match &self.fault {
            Some(fault) => findings(&Subject::Unreadable(self.agent.site(), fault)),
            None => findings(&Subject::Agent(&self.agent)),
        })
    }
}

pub fn role(
    path: &Arc<str>,
    (text, fault): (Text, Option<Fault>),
    capabilities: Option<Capabilities>,
) -> Arc<Examined> {
    let text = Arc::new(text.with_unified_line_ends());
    let (mut role, faults) = match &fault {
        Some(fault) => (
            Role {
                slug: document::stem(path).to_owned(),
                ..Role::default()
            },
            vec![fault.clone()],
        ),
        None => read_role(path, &text, capabilities),
    };
    if role.keys.is_null() && !faults.is_empty() {
        role.capabilities = meant_capabilities(path, &text);
    }
    let fault = fault.or_else(|| faults.iter().find(|fault| fault.over_limit).cloned());
    let mut agent = Agent::new(
        role.slug.clone(),
        path.clone(),
        text,
        Kind::Role(Box::new(role), faults),
    );
    agent.project = project_of_role(path).to_owned();
    Examined::new(agent, fault)
}

/// What a role that does not parse still states, so that mending it is no gain.
fn meant_capabilities(path: &str, text: &Text) -> Capabilities {
    let keys = match document::extension(path).as_str() {
        "json" => salvage::json(text),
        "yaml" | "yml" => salvage::yaml(text, 0..text.len()),
        _ => salvage::markdown(text).0,
    };
    let Some(stated) = keys.get("allowed_capabilities") else {
        return Capability::Read.into();
    };
    let words = stated
        .strings()
        .flat_map(|names| names.split(|letter: char| !letter.is_alphabetic()));
    words
        .filter_map(|word| Capability::named(&word.to_lowercase()))
        .collect()
}

/// `capabilities` come from the configuration, for a file that states none.
fn read_role(path: &str, text: &Text, capabilities: Option<Capabilities>) -> (Role, Vec<Fault>) {
    let is_aiox = aiox::is_role_source(path, text);
    let (mut role, mut faults) = match is_aiox {
        true => aiox::to_role(path, text, Capability::Read.into()),
        false => Role::parse(path, text, &harness::targets()),
    };
    if let Some(capabilities) =
        capabilities.filter(|_| is_aiox || role.keys.get("allowed_capabilities").is_none())
    {
        role.capabilities = capabilities;
    }
    faults.extend(persona::behavior_faults(&role));
    if let Some(behavior) = Persona::of_role(&role).and_then(|persona| persona.behavior) {
        role.core_values.extend(behavior.core_values);
        role.hard_boundaries.extend(behavior.hard_boundaries);
    }
    (role, faults)
}

/// A harness's file as its format takes it.
pub struct Loaded {
    pub claim: Claim,
    pub path: Arc<str>,
    pub is_in_plugin: bool,
    /// The folder that the harness is started in to find it.
    pub project: String,
    /// Its path from there, as the harness spells it.
    pub name: String,
    pub components: Vec<Component>,
    /// Its agents as the other harnesses that open its folder take them.
    pub borrowed: Vec<Arc<Definition>>,
    /// The agents that a file which can't be read evidently states.
    pub meant: Vec<Arc<Definition>>,
    /// Those of its components that are no agents.
    pub findings: Findings,
}

impl Loaded {
    pub fn parts(&self) -> impl Iterator<Item = &Arc<Part>> {
        self.components
            .iter()
            .filter_map(|component| match component {
                Component::Part(part) => Some(part),
                _ => None,
            })
    }

    /// Whether it shows its harness to be in use.
    pub fn is_own(&self) -> bool {
        let is_foreign = |component: &Component| matches!(component, Component::Settings(settings) if settings.is_foreign);
        self.claim.format.ownership == Ownership::Own && !self.components.iter().all(is_foreign)
    }

    fn findings_of(&self, component: &Component) -> Findings {
        let ownership = self.claim.format.ownership;
        let harness = (ownership != Ownership::Shared).then_some(self.claim.harness.id());
        let (subject, id) = match component {
            Component::Agent(_) | Component::Unreadable(Loads::Agent, ..) => {
                return Findings::new();
            }
            Component::Unreadable(..) if ownership == Ownership::Borrowed => {
                return Findings::new();
            }
            Component::Unreadable(kind, source, fault) => {
                return unreadable(*kind, Site::of(source), fault);
            }
            Component::Settings(settings) => (
                Subject::Settings(
                    Site {
                        harness,
                        ..Site::of(&settings.source)
                    },
                    settings,
                ),
                None,
            ),
            Component::Part(part) => (
                Subject::Part(
                    Site {
                        harness,
                        ..Site::of(&part.source)
                    },
                    part,
                ),
                Some(part).filter(|part| !matches!(part.kind, Loads::Hook | Loads::McpServer)),
            ),
        };
        let id = id.map_or_else(
            || format!("{}:{}", self.claim.format.kind.name(), self.name),
            |part| part.id(),
        );
        let named = |finding| {
            Arc::new(Finding {
                component: Some(id.clone()),
                ..finding
            })
        };
        rules::check(&subject).into_iter().map(named).collect()
    }
}

/// The finding on a file or a folder that is, or may hold, a component of this kind.
pub fn unreadable(kind: Loads, site: Site, fault: &Fault) -> Findings {
    let mut found = rules::check(&Subject::Unreadable(site, fault));
    found
        .iter_mut()
        .filter(|_| kind.is_prose())
        .for_each(|finding| finding.severity = Severity::Warning);
    found.into_iter().map(Arc::new).collect()
}

/// One file of a harness, on its way in.
pub struct Arrival<'a> {
    pub claimed: &'a Claimed,
    pub source: Arc<Source>,
    /// Why its bytes are not text.
    pub fault: Option<Fault>,
    pub referred: &'a [(String, Referred)],
    /// The entries in it that belong to roles.
    pub generated: &'a [Span],
}

fn agents(components: Vec<Component>) -> impl Iterator<Item = Arc<Definition>> {
    components
        .into_iter()
        .filter_map(|component| match component {
            Component::Agent(agent) => Some(agent),
            _ => None,
        })
}

impl Arrival<'_> {
    fn input<'a>(&'a self, source: &'a Arc<Source>) -> Input<'a> {
        Input {
            referred: self.referred,
            ..self.claimed.input(source)
        }
    }

    fn components(&self) -> Result<Vec<Component>, Fault> {
        let (format, whole) = (self.claimed.claim.format, self.input(&self.source));
        let load = |input: &Input| format.read(input);
        let mut components = match &self.fault {
            // A workflow is ours only for the agents that it evidently starts.
            Some(_) if format.kind == Loads::CiJob => load(&whole)?,
            // A harness reads on past a stray byte in a skill, and so do we.
            Some(fault) if format.kind.is_prose() && !self.source.text.is_empty() => {
                let unread = Component::Unreadable(format.kind, self.source.clone(), fault.clone());
                load(&whole)?.into_iter().chain([unread]).collect()
            }
            Some(_) if !self.source.text.is_empty() && whole.is_documentation() => Vec::new(),
            Some(fault) => return Err(fault.clone()),
            None if self.generated.is_empty() => load(&whole)?,
            None => {
                let rest = Source::new(
                    self.source.path.clone(),
                    self.source.text.with_blanked(self.generated),
                );
                // A hand-written entry may lean on an anchor in a generated one.
                load(&self.input(&rest)).or_else(|_| load(&whole))?
            }
        };
        let is_generated = |agent: &Definition| {
            self.generated
                .iter()
                .any(|span| span.contains(&agent.span.start))
        };
        components.retain(
            |component| !matches!(component, Component::Agent(agent) if is_generated(agent)),
        );
        Ok(components)
    }

    fn borrowed(&self) -> Result<Vec<Arc<Definition>>, Fault> {
        let input = Input {
            is_borrowed: true,
            ..self.input(&self.source)
        };
        let is_shared =
            self.claimed.claim.format.kind == Loads::Agent && !input.place.folder.is_empty();
        let others = self
            .claimed
            .claim
            .harness
            .facts()
            .also_read_by
            .iter()
            .filter(|_| is_shared)
            .filter_map(|id| harness::named(id));
        let loaded = others
            .map(|other| (other.formats()[0].load)(&input))
            .collect::<Result<Vec<_>, _>>()?;
        Ok(loaded.into_iter().flat_map(agents).collect())
    }

    pub fn load(&self) -> Loaded {
        let (format, input) = (self.claimed.claim.format, self.input(&self.source));
        let mut loaded = Loaded {
            claim: self.claimed.claim,
            path: self.source.path.clone(),
            is_in_plugin: input.plugin.is_some(),
            findings: Findings::new(),
            project: input.place.project.to_owned(),
            name: input.place.name.to_owned(),
            components: Vec::new(),
            borrowed: Vec::new(),
            meant: Vec::new(),
        };
        let read = self.components().and_then(|own| {
            Ok((
                if own.is_empty() {
                    Vec::new()
                } else {
                    self.borrowed()?
                },
                own,
            ))
        });
        match read {
            Ok(read) => (loaded.borrowed, loaded.components) = read,
            Err(fault) => {
                loaded.components.push(Component::Unreadable(
                    format.kind,
                    self.source.clone(),
                    fault,
                ));
                loaded.meant = match format.read(&input) {
                    _ if self.source.text.is_empty() => Vec::new(),
                    Ok(components) => agents(components).collect(),
                    Err(_) => (format.salvage)(&input).into_iter().map(Arc::new).collect(),
                };
            }
        }
        loaded.findings = loaded
            .components
            .iter()
            .flat_map(|component| loaded.findings_of(component))
            .collect();
        loaded
    }
}

pub struct LockFile {
    pub text: Text,
    pub lock: Result<Lock, LockError>,
}

pub fn lock(project: &str, (text, fault): (Text, Option<Fault>)) -> LockFile {
    LockFile {
        lock: fault.map_or_else(|| Lock::parse(project, &text), |_| Err(LockError::Damaged)),
        text,
    }
}

/// A file that holds an entry for each role.
pub struct SharedFile {
    pub source: Arc<Source>,
    pub fault: Option<Fault>,
    pub entries: IndexMap<String, (Span, OnceLock<u64>)>,
    /// Whether a name has a second entry, which `entries` leaves out.
    pub has_repeats: bool,
}

impl SharedFile {
    pub fn new(format: &SharedFormat, (source, fault): (Arc<Source>, Option<Fault>)) -> Self {
        let listed = fault.map_or_else(|| (format.entries)(&source.text), Err);
        let mut entries = IndexMap::new();
        for (name, span) in listed.iter().flatten() {
            entries
                .entry(name.clone())
                .or_insert((span.clone(), OnceLock::new()));
        }
        let has_repeats = listed
            .as_ref()
            .is_ok_and(|listed| listed.len() > entries.len());
        Self {
            source,
            fault: listed.err(),
            entries,
            has_repeats,
        }
    }

    /// Tells whether an entry changed when the file did.
    pub fn entry_hash(&self, name: &str) -> Option<u64> {
        let (span, hash) = self.entries.get(name)?;
        Some(*hash.get_or_init(|| {
            BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.source.text[span.clone()])
        }))
    }
}

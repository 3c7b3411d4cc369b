//! Reads one file into what it defines: a role, hand-written agents, settings or a lock record.

use super::Scope;
use crate::{
    compile::{Lock, LockError},
    document::{self, Fault, MAX_COLLECTION_BYTES, MAX_FILE_BYTES, Span, Text},
    harness::{
        self, AgentFile, Harness, Project, Settings,
        roo_code::{MODES_FILE, ModesFile},
    },
    model::{Capabilities, Capability, Finding, Role},
    persona::{self, Persona, aiox},
    rules::{self, Agent, Kind, Site, Subject},
    snapshot::{File, Oid, ReadError, Store},
};
use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

pub type Findings = Vec<Arc<Finding>>;

pub fn findings(subject: &Subject) -> Findings {
    rules::check(subject).into_iter().map(Arc::new).collect()
}

pub fn decode(bytes: Result<Vec<u8>, ReadError>) -> (Text, Option<Fault>) {
    let error = match bytes {
        Ok(bytes) => return Text::decode(&bytes),
        Err(error) => error,
    };
    (
        Text::default(),
        Some(Fault::new(
            0..0,
            format!("this can't be read: {error}"),
            error.help(),
        )),
    )
}

/// Reads files as text, and remembers an object that git did not have.
#[derive(Default)]
pub struct Reader {
    pub store: Store,
    pub missing: Arc<Mutex<Option<Oid>>>,
}

impl Reader {
    pub fn text(&self, path: &str, file: &File) -> (Text, Option<Fault>) {
        let limit = if document::file_name(path) == MODES_FILE {
            MAX_COLLECTION_BYTES
        } else {
            MAX_FILE_BYTES
        };
        let bytes = self.store.read(file, limit);
        if let Err(ReadError::Missing(id)) = &bytes {
            *self.missing.lock().unwrap_or_else(PoisonError::into_inner) = Some(*id);
        }
        decode(bytes)
    }
}

/// An agent, with the findings that need nothing else; those are made when first asked for.
pub struct Definition {
    pub agent: Agent,
    pub fault: Option<Fault>,
    findings: OnceLock<Findings>,
}

impl Definition {
    pub fn new(agent: Agent, fault: Option<Fault>) -> Arc<Self> {
        Arc::new(Self {
            agent,
            fault,
            findings: OnceLock::new(),
        })
    }

    fn unknown(path: &Arc<str>, text: Arc<Text>, fault: Fault) -> Arc<Self> {
        Self::new(
            Agent::new(
                document::stem(path).to_owned(),
                path.clone(),
                text,
                Kind::Unknown,
            ),
            Some(fault),
        )
    }

    pub fn is_checked(&self) -> bool {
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
) -> Arc<Definition> {
    let text = Arc::new(text.with_unified_line_ends());
    let (role, faults) = match &fault {
        Some(fault) => (
            Role {
                slug: document::stem(path).to_owned(),
                ..Role::default()
            },
            vec![fault.clone()],
        ),
        None => read_role(path, &text, capabilities),
    };
    let fault = fault.or_else(|| faults.iter().find(|fault| fault.over_limit).cloned());
    Definition::new(
        Agent::new(
            role.slug.clone(),
            path.clone(),
            text,
            Kind::Role(Box::new(role), faults),
        ),
        fault,
    )
}

/// `capabilities` come from the configuration, for a file that states none.
fn read_role(path: &str, text: &Text, capabilities: Option<Capabilities>) -> (Role, Vec<Fault>) {
    let (mut role, mut faults) = match aiox::is_role_source(path, text) {
        true => aiox::to_role(path, text, Capability::Read.into()),
        false => Role::parse(path, text, &harness::targets()),
    };
    if let Some(capabilities) = capabilities.filter(|_| {
        role.keys.get("allowed_capabilities").is_none() || aiox::is_role_source(path, text)
    }) {
        role.capabilities = capabilities;
    }
    faults.extend(persona::behavior_faults(&role));
    if let Some(behavior) = Persona::of_role(&role).and_then(|persona| persona.behavior) {
        role.core_values.extend(behavior.core_values);
        role.hard_boundaries.extend(behavior.hard_boundaries);
    }
    (role, faults)
}

/// The agents in a harness's file. `generated` lists entries that belong to roles.
pub fn hand_written(
    path: &Arc<str>,
    harness: &dyn Harness,
    (text, fault): (Arc<Text>, Option<Fault>),
    is_link: bool,
    project: &Project,
    generated: &[Span],
) -> Vec<Arc<Definition>> {
    let place = Scope::place(harness, path);
    let read = |harness: &dyn Harness, text: &Text, project: &Project| {
        harness.read(
            &AgentFile {
                place,
                text,
                is_link,
            },
            project,
        )
    };
    let without_generated = || read(harness, &text.with_blanked(generated), project);
    let readings = match fault {
        Some(_)
            if !text.is_empty()
                && (AgentFile {
                    place,
                    text: &text,
                    is_link,
                })
                .is_documentation() =>
        {
            Ok(Vec::new())
        }
        Some(fault) => Err(fault),
        None if generated.is_empty() => read(harness, &text, project),
        // A hand-written entry may lean on an anchor in a generated one.
        None => without_generated().or_else(|_| read(harness, &text, project)),
    };
    let readings = match readings {
        Ok(readings) => readings,
        // The same fault is reported for the file as settings.
        Err(_) if harness.locate_settings(path).is_some() => return Vec::new(),
        Err(fault) => return vec![Definition::unknown(path, text, fault)],
    };
    let is_shared = harness.output_entry("").is_some();
    let own = readings
        .into_iter()
        .filter(|own| !generated.iter().any(|span| span.contains(&own.span.start)));
    let agents = own.map(|own| {
        let others = harness
            .facts()
            .also_read_by
            .iter()
            .filter(|_| !place.folder.is_empty())
            .filter_map(|id| harness::named(id));
        let others = others
            .flat_map(|other| read(other, &text, &Project::default()).unwrap_or_default())
            .map(|other| other.grants_only())
            .collect();
        // An inline agent's text is checked with the settings around it.
        let region = if is_shared {
            own.span.clone()
        } else if own.amends_namesake {
            0..0
        } else {
            0..text.len()
        };
        let mut agent = Agent::new(
            own.name.clone(),
            path.clone(),
            text.clone(),
            Kind::HandWritten(Box::new(own), others),
        );
        (agent.project, agent.region) = (place.project.to_owned(), region);
        Definition::new(agent, None)
    });
    agents.collect()
}

pub struct SettingsFile {
    pub settings: Arc<Settings>,
    pub findings: Findings,
}

pub fn settings(
    path: &str,
    harness: &dyn Harness,
    (text, fault): (Text, Option<Fault>),
) -> SettingsFile {
    let name = &path[harness.locate_settings(path).unwrap_or_default().len()..];
    let site = Site::file(path, &text);
    match fault.map_or_else(|| harness.read_settings(name, &text), Err) {
        Ok(settings) => SettingsFile {
            findings: findings(&Subject::Settings(site.in_harness(harness.id()), &settings)),
            settings: settings.into(),
        },
        Err(fault) => SettingsFile {
            findings: findings(&Subject::Unreadable(site, &fault)),
            settings: Arc::default(),
        },
    }
}

pub struct LockFile {
    pub text: Text,
    pub lock: Result<Lock, LockError>,
}

pub fn lock((text, fault): (Text, Option<Fault>)) -> LockFile {
    LockFile {
        lock: fault.map_or_else(|| Lock::parse(&text), |_| Err(LockError::Damaged)),
        text,
    }
}

/// A file that holds an entry for each role.
pub struct SharedFile {
    pub text: Arc<Text>,
    pub fault: Option<Fault>,
    pub entries: indexmap::IndexMap<String, (Span, OnceLock<u64>)>,
    /// Whether a name has a second entry, which `entries` leaves out.
    pub has_repeats: bool,
}

impl SharedFile {
    /// Tells whether an entry changed when the file did.
    pub fn entry_hash(&self, name: &str) -> Option<u64> {
        let (span, hash) = self.entries.get(name)?;
        Some(*hash.get_or_init(|| {
            BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.text[span.clone()])
        }))
    }
}

pub fn shared((text, fault): (Text, Option<Fault>)) -> SharedFile {
    let listed = fault.map_or_else(|| ModesFile::entries(&text), Err);
    let mut entries = indexmap::IndexMap::new();
    for (name, span) in listed.iter().flatten() {
        entries
            .entry(name.clone())
            .or_insert((span.clone(), OnceLock::new()));
    }
    let has_repeats = listed
        .as_ref()
        .is_ok_and(|listed| listed.len() > entries.len());
    SharedFile {
        text: text.into(),
        fault: listed.err(),
        entries,
        has_repeats,
    }
}

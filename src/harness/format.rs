//! A kind of file: which paths it claims, and how one of them becomes components.

pub(super) use super::{
    input::{Input, Place, Referred, has_agent_keys},
    kind::Kind,
};

use super::{
    definition::Definition,
    input::Plugin,
    part::Part,
    scripts,
    settings::{Settings, Stated},
};
use crate::{
    access::{Autorun, Confinement},
    document::{Fault, MAX_FILE_BYTES, Source, json},
    model::Target,
};
use std::sync::Arc;

pub struct Format {
    /// What its files are for. They may hold other components too.
    pub kind: Kind,
    pub claims: fn(path: &str) -> Option<Place<'_>>,
    /// A fault means that what the harness makes of the file is unknown.
    pub load: fn(&Input) -> Result<Vec<Component>, Fault>,
    /// The other files and folders that a file names, and that `load` is to be given.
    pub refers_to: Option<fn(&Input) -> Vec<String>>,
    /// The agents that a file evidently states although `load` finds a fault in it. Changes are
    /// measured by them, so that nothing arrives unseen while the file is broken.
    pub salvage: fn(&Input) -> Vec<Definition>,
    pub max_bytes: usize,
    /// How often `refers_to` is put to the files that it gave.
    pub depth: usize,
    /// Whether its files may declare autoruns, whose scripts are then read too.
    pub(super) starts: bool,
    /// The plug-ins that a file describes.
    pub plugins: Option<fn(&Input) -> Vec<Contents>>,
    pub ownership: Ownership,
    /// The other harnesses that load its files, and take only the text.
    pub also_read_by: &'static [Target],
}

impl Format {
    pub(super) const fn new(
        kind: Kind,
        claims: fn(&str) -> Option<Place<'_>>,
        load: fn(&Input) -> Result<Vec<Component>, Fault>,
    ) -> Self {
        Self {
            kind,
            claims,
            load,
            refers_to: None,
            salvage: |_| Vec::new(),
            max_bytes: MAX_FILE_BYTES,
            depth: 1,
            starts: false,
            plugins: None,
            ownership: Ownership::Own,
            also_read_by: &[],
        }
    }

    pub(super) const fn salvaging(self, salvage: fn(&Input) -> Vec<Definition>) -> Self {
        Self { salvage, ..self }
    }

    pub(super) const fn referring(self, refers_to: fn(&Input) -> Vec<String>) -> Self {
        Self {
            refers_to: Some(refers_to),
            ..self
        }
    }

    pub(super) const fn starting(self) -> Self {
        Self {
            starts: true,
            ..self
        }
    }

    pub(super) const fn with_plugins(self, plugins: fn(&Input) -> Vec<Contents>) -> Self {
        Self {
            plugins: Some(plugins),
            ..self
        }
    }

    pub(super) const fn also_read_by(self, also_read_by: &'static [Target]) -> Self {
        Self {
            also_read_by,
            ..self
        }
    }

    pub(super) const fn shared_with(self, others: &'static [Target]) -> Self {
        Self {
            ownership: Ownership::Shared,
            ..self.also_read_by(others)
        }
    }

    pub(super) const fn borrowed(self) -> Self {
        Self {
            ownership: Ownership::Borrowed,
            ..self
        }
    }

    pub fn names_files(&self) -> bool {
        self.refers_to.is_some() || self.starts
    }

    /// The scripts that a file's autoruns may run. `input` has the files that `refers_to` gave.
    pub fn scripts(&self, input: &Input) -> Vec<String> {
        if !self.starts || self.kind == Kind::Agent && !Definition::may_start(input.text()) {
            return Vec::new();
        }
        let mut paths = Vec::new();
        for component in (self.load)(input).unwrap_or_default() {
            let autoruns = match &component {
                Component::Agent(agent) => agent.declared_autoruns(),
                Component::Part(part) => part.autoruns.clone(),
                _ => continue,
            };
            paths.extend(
                autoruns
                    .iter()
                    .flat_map(|autorun| scripts::named_by(autorun, input)),
            );
        }
        paths
    }

    /// A file's components, with their scripts, and under their plug-in's name.
    pub fn read(&self, input: &Input) -> Result<Vec<Component>, Fault> {
        let mut components = (self.load)(input)?;
        for component in &mut components {
            match component {
                Component::Agent(agent) => Arc::get_mut(agent).into_iter().for_each(|agent| {
                    agent.name = input.qualified(&agent.name);
                    if self.starts {
                        let autoruns = agent.declared_autoruns();
                        agent.scripts = autoruns
                            .iter()
                            .flat_map(|autorun| scripts::of(autorun, input))
                            .collect();
                    }
                }),
                Component::Part(part) if self.starts => {
                    for autorun in &mut Arc::make_mut(part).autoruns {
                        autorun.scripts = scripts::of(autorun, input);
                    }
                }
                _ => {}
            }
        }
        Ok(components)
    }
}

/// Whose a file is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ownership {
    /// It shows the harness to be in use.
    Own,
    /// Several harnesses read it, and none owns it.
    Shared,
    /// It is another's, who reports what is wrong with it.
    Borrowed,
}

/// Where a harness's plug-ins keep components of one kind.
pub struct Shelf {
    /// The manifest's key that names other places.
    pub key: &'static str,
    /// A file or a folder, from the plug-in's root.
    pub usual: &'static str,
    /// Whether other places take the place of the usual one.
    pub is_replaced: bool,
    pub format: &'static Format,
}

/// A plug-in as its manifest, or its entry in a marketplace, describes it.
pub struct Contents {
    pub plugin: Plugin,
    pub is_manifest: bool,
    /// Each shelf, with the paths that are named for it.
    pub shelves: Vec<(&'static Shelf, Vec<String>)>,
}

/// One thing that a harness loads from the repository.
pub enum Component {
    Agent(Arc<Definition>),
    Settings(Arc<Settings>),
    Part(Arc<Part>),
    /// A file of this kind of which it is unknown what the harness makes.
    Unreadable(Kind, Arc<Source>, Fault),
}

impl Component {
    /// A settings file, and what it starts.
    pub(super) fn settings(settings: Settings, autoruns: Vec<Autorun>) -> Vec<Self> {
        let part =
            (!autoruns.is_empty()).then(|| Part::starting(Kind::Hook, &settings.source, autoruns));
        [settings.into()]
            .into_iter()
            .chain(part.map(Self::from))
            .collect()
    }
}

impl From<Definition> for Component {
    fn from(definition: Definition) -> Self {
        Self::Agent(Arc::new(definition))
    }
}

impl From<Settings> for Component {
    fn from(settings: Settings) -> Self {
        Self::Settings(Arc::new(settings))
    }
}

impl From<Part> for Component {
    fn from(part: Part) -> Self {
        Self::Part(Arc::new(part))
    }
}

/// A JSON file, comments allowed, that starts things and may confine calls.
pub(super) fn json_file(
    input: &Input,
    kind: Kind,
    autoruns: fn(&Stated) -> Vec<Autorun>,
    confinement: fn(&Stated) -> Vec<Confinement>,
) -> Result<Vec<Component>, Fault> {
    let tree = json::parse(input.text(), json::Dialect::Commented)?;
    let top = Stated::top(input.source, &tree);
    let part = Part::starting(kind, input.source, autoruns(&top));
    Ok(vec![
        Part {
            confinement: confinement(&top),
            ..part
        }
        .into(),
    ])
}

//! Discover: what each path is to us.

use super::{config_file::is_project_config, memo::Memo};
use crate::{
    compile::Lock,
    document,
    harness::{self, Claim, Harness, Kind},
    model::{Capabilities, Config, Globs, Target, in_role_folder},
    persona::{Archetypes, aiox, copy},
    rules::DocumentKind,
    snapshot::Watch,
};
use rustc_hash::FxHashMap;
use std::sync::{Arc, PoisonError, RwLock};

const ROLE_EXTENSIONS: [&str; 5] = ["md", "markdown", "yaml", "yml", "json"];

/// The keys of the configuration that say where things are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Places {
    roles: Option<Vec<(Globs, Option<Capabilities>)>>,
    agents: Vec<(Target, Globs)>,
    documents: [Option<Globs>; 3],
    /// Then `roles` and `agents` can't have a harness's own file read as something else.
    is_under_policy: bool,
}

impl Places {
    /// Those of `own`, with the agents that any of `sides` names, so that dropping a glob hides nothing yet.
    pub fn new(own: &Config, sides: &[&Config]) -> Self {
        let named = sides.iter().chain([&own]).flat_map(|side| &side.agents);
        Self {
            is_under_policy: own.policy.is_some(),
            roles: own.roles.clone(),
            agents: named
                .cloned()
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .collect(),
            documents: [
                own.reports.clone(),
                own.checklists.clone(),
                own.workflows.clone(),
            ],
        }
    }
}

pub struct Discovery {
    pub places: Places,
    classes: RwLock<FxHashMap<Box<str>, Arc<Class>>>,
    /// Links are followed again in each commit of an audit.
    kinds_behind: Memo<String, Option<Kind>>,
}

/// A file can be several things: an editor's settings are read by several harnesses.
#[derive(Default)]
pub struct Class {
    /// With the capabilities that the configuration gives it, if any.
    pub role: Option<Option<Capabilities>>,
    pub is_lock: bool,
    pub is_project_config: bool,
    pub claims: Vec<Claim>,
    /// An ignore file that can cover an output or a lock record.
    pub is_ignore: bool,
    /// A plug-in may have it, or it looks like the configuration of some tool.
    is_of_note: bool,
    pub is_aiox: bool,
    pub may_be_copy: bool,
    pub is_vocabulary: bool,
    pub document: Option<DocumentKind>,
}

impl Class {
    /// The harness whose file of agents it is.
    pub fn agent_of(&self) -> Option<&'static dyn Harness> {
        self.claims
            .iter()
            .find(|claim| claim.format.kind == Kind::Agent)
            .map(|claim| claim.harness)
    }

    pub fn grants(&self) -> bool {
        self.role.is_some() || self.is_lock || !self.claims.is_empty()
    }

    fn matters(&self) -> bool {
        self.grants()
            || self.is_ignore
            || self.is_project_config
            || self.is_of_note
            || self.is_aiox
            || self.may_be_copy
            || self.is_vocabulary
            || self.document.is_some()
    }
}

impl Discovery {
    pub fn new(places: Places) -> Self {
        Self {
            places,
            classes: RwLock::default(),
            kinds_behind: Memo::default(),
        }
    }

    pub fn of(config: &Config) -> Self {
        Self::new(Places::new(config, &[]))
    }

    /// Remembered for the paths that take long to tell, and those that every step asks about again.
    pub fn classify(&self, path: &str) -> Arc<Class> {
        let classes = self.classes.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = classes.get(path) {
            return known.clone();
        }
        drop(classes);
        let class = Arc::new(self.classify_anew(path));
        if class.matters() || harness::is_near_harness(path) {
            let mut classes = self.classes.write().unwrap_or_else(PoisonError::into_inner);
            classes.insert(path.into(), class.clone());
        }
        class
    }

    fn classify_anew(&self, path: &str) -> Class {
        let is_dependency = path.contains("node_modules/");
        if !is_dependency && Lock::at(path).is_some() {
            return Class {
                is_lock: true,
                ..Class::default()
            };
        }
        let is_fixed = self.places.is_under_policy && !harness::claims(path).is_empty();
        let role = self.role(path, is_dependency).filter(|_| !is_fixed);
        let claims = match role {
            Some(_) => Vec::new(),
            None if is_fixed => harness::claims(path),
            None => self.claims(path),
        };
        Class {
            role,
            is_lock: false,
            is_project_config: !is_dependency && role.is_none() && is_project_config(path),
            is_ignore: !is_dependency && document::file_name(path) == ".gitignore",
            is_of_note: harness::may_be_stray(path) || harness::why_unmodelled(path).is_some(),
            is_aiox: claims.iter().all(|claim| claim.format.kind.is_prose())
                && aiox::is_source(path),
            may_be_copy: copy::may_be_copy(path),
            is_vocabulary: Archetypes::is_file(path),
            document: self.document(path),
            claims,
        }
    }

    /// The weightiest kind of component that a link or a submodule at `path` could be or hold.
    pub fn kind_behind(&self, path: &str) -> Option<Kind> {
        *self
            .kinds_behind
            .kept(path.to_owned(), |path| self.kind_behind_anew(path))
    }

    fn kind_behind_anew(&self, path: &str) -> Option<Kind> {
        let holds_role = ["", "/x.md", "/x.json"].iter().any(|inside| {
            let class = self.classify_anew(&format!("{path}{inside}"));
            class.role.is_some() || class.is_lock
        });
        let is_named = self
            .places
            .agents
            .iter()
            .any(|(_, globs)| globs.may_match_below(path) || globs.matches(path));
        let own = harness::claims(path)
            .into_iter()
            .map(|claim| claim.format.kind);
        own.chain(harness::kinds_in_folder(path))
            .chain((holds_role || is_named).then_some(Kind::Agent))
            .min()
    }

    fn claims(&self, path: &str) -> Vec<Claim> {
        let mut claims = harness::claims(path);
        let named = self
            .places
            .agents
            .iter()
            .find(|(_, globs)| globs.matches(path))
            .and_then(|(id, _)| harness::named(id));
        if let Some(harness) = named.filter(|_| {
            claims
                .iter()
                .all(|claim| !claim.format.kind.shapes_session())
        }) {
            claims = vec![Claim {
                harness,
                format: &harness.formats()[0],
            }];
        }
        claims
    }

    fn document(&self, path: &str) -> Option<DocumentKind> {
        let is = |globs: &Option<Globs>, folder: &str, endings: &[&str]| match globs {
            Some(globs) => globs.matches(path),
            None => {
                endings.iter().any(|ending| path.ends_with(ending))
                    && path.rsplit('/').skip(1).any(|name| name == folder)
            }
        };
        let [reports, checklists, workflows] = &self.places.documents;
        if is(reports, "reports", &[".md"]) {
            Some(DocumentKind::Report)
        } else if is(checklists, "checklists", &[".md"]) {
            Some(DocumentKind::Checklist)
        } else {
            let is_workflow = is(workflows, "workflows", &[".yaml", ".yml"])
                && !path.contains(".github/workflows/");
            is_workflow.then_some(DocumentKind::Workflow)
        }
    }

    /// `roles` takes the place of the top role folder, but not of a project's.
    fn role(&self, path: &str, is_dependency: bool) -> Option<Option<Capabilities>> {
        let mut sources = self.places.roles.iter().flatten().rev();
        let capabilities = match sources.find(|(globs, _)| globs.matches(path)) {
            Some((_, capabilities)) => *capabilities,
            None => {
                let (project, name) = in_role_folder(path)?;
                let is_replaced = project.is_empty() && self.places.roles.is_some();
                (!is_replaced && !is_dependency && !name.contains('/')).then_some(None)?
            }
        };
        let stem = document::stem(path);
        let is_other = stem.eq_ignore_ascii_case("readme")
            || Archetypes::is_file(path)
            || stem.starts_with(['.', '_']);
        (ROLE_EXTENSIONS.contains(&document::extension(path).as_str()) && !is_other)
            .then_some(capabilities)
    }
}

impl Watch for Discovery {
    fn wants(&self, path: &str) -> bool {
        self.classify(path).matters()
    }

    fn knows(&self, path: &str) -> bool {
        self.classify(path).grants()
    }

    fn routes(&self, path: &str) -> bool {
        self.kind_behind(path).is_some() || harness::is_on_shelf(path)
    }
}

//! Which files belong to which role, and the job that checks them.

use super::{
    load::{self, Examined, Findings, LockFile, SharedFile, findings},
    memo::{Job, Memo, Same, job},
    outputs::{Case, Outputs},
    pass::{Located, Pass},
    references::{Named, ignore_file, is_ignored},
    resolution::{Resolution, Resolutions},
    resolve::Owned,
    slot::Slot,
};
use crate::{
    compile::{self, Lock},
    document::{MAX_COLLECTION_BYTES, folders_above},
    harness::{HARNESSES, Harness},
    model::{Capabilities, Target, is_slug},
    rules::Subject,
    snapshot::File,
};
use ignore::gitignore::Gitignore;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

#[derive(Default)]
pub struct Ownership {
    roles: Memo<(Located, Option<Capabilities>), Arc<Examined>>,
    locks: Memo<(String, File), LockFile>,
    shared: Memo<Located, SharedFile>,
    ignores: Memo<Located, Gitignore>,
    outputs: Memo<OutputsKey, Job<Outputs>>,
}

/// All that a role's outputs are checked against.
#[derive(Clone, PartialEq, Eq, Hash)]
struct OutputsKey {
    project: String,
    slug: String,
    role: Option<Same<Examined>>,
    lock: Option<Same<LockFile>>,
    is_lock_ignored: bool,
    places: Vec<Occupant>,
    surroundings: Arc<Surroundings>,
}

/// What stands in the place of one output.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Occupant {
    harness: Target,
    file: Option<File>,
    /// In place of `file`, where all roles share that.
    entry_hash: Option<u64>,
    is_ignored: bool,
    named: Named,
}

/// What all the roles of one project are checked against.
#[derive(PartialEq, Eq, Hash)]
struct Surroundings {
    settings: Vec<Same<Resolution>>,
    /// The core's values and boundaries, which every prompt gets.
    core_lines: [Vec<String>; 2],
    ceiling: Capabilities,
}

impl Surroundings {
    fn new(project: &str, pass: &Pass, resolutions: &Resolutions) -> Self {
        let settings = HARNESSES
            .iter()
            .filter_map(|harness| resolutions.get(harness.id(), project));
        let core = &pass.view.config().at(project).core;
        Self {
            settings: settings.cloned().map(Same).collect(),
            core_lines: [core.core_values.clone(), core.hard_boundaries.clone()],
            ceiling: pass.view.terms.ceiling & core.ceiling(),
        }
    }
}

/// A role, a lock record or both, and the places that belong to them.
pub struct Holding {
    project: String,
    pub slug: String,
    pub role: Option<Arc<Examined>>,
    lock: Option<Arc<LockFile>>,
    slots: Vec<Slot>,
}

pub struct Holdings {
    pub all: Vec<Holding>,
    /// By the path of each file that holds an entry for every role.
    shared: FxHashMap<Arc<str>, Arc<SharedFile>>,
    /// On roles that compile to the same place as an earlier one.
    pub clashes: Findings,
}

impl Ownership {
    pub fn roles(&self, pass: &Pass) -> Vec<Arc<Examined>> {
        let jobs: Vec<_> = pass
            .jobs(|class| class.role)
            .into_iter()
            .map(|key| (key, ()))
            .collect();
        let read = self.roles.all(&jobs, |((path, file), capabilities), ()| {
            load::role(path, pass.reader.text(file), *capabilities)
        });
        read.iter().map(|role| Arc::clone(&**role)).collect()
    }

    pub fn holdings(&self, pass: &Pass, roles: &[Arc<Examined>]) -> Holdings {
        let (mut all, mut clashes) = (Vec::new(), Findings::new());
        let mut owners: FxHashMap<(&str, String), &Arc<Examined>> = FxHashMap::default();
        for role in roles.iter().filter(|role| is_slug(&role.agent.name)) {
            let (slug, valid) = (&role.agent.name, role.agent.valid_role());
            let project = &role.agent.project;
            let first = *owners
                .entry((project, slug.replace('_', "-")))
                .or_insert(role);
            if !Arc::ptr_eq(first, role) {
                clashes.extend(findings(&Subject::Clash(&role.agent, &first.agent)));
                continue;
            }
            let targets = valid
                .into_iter()
                .flat_map(|role| compile::targets(role, pass.view.config().at(project)));
            let slots = targets
                .map(|harness| {
                    Slot::new(slug, harness, project.clone() + &harness.output_path(slug))
                })
                .collect();
            all.push(Holding {
                project: project.clone(),
                slug: slug.clone(),
                role: Some(role.clone()),
                lock: None,
                slots,
            });
        }
        let known: FxHashSet<(&str, &str)> = roles
            .iter()
            .map(|role| (&*role.agent.project, &*role.agent.name))
            .collect();
        let records = pass
            .files
            .iter()
            .filter(|(.., class)| class.is_lock)
            .filter_map(|(path, ..)| Lock::at(path));
        let orphans = records.filter(|record| !known.contains(record));
        all.extend(orphans.map(|(project, slug)| Holding {
            project: project.to_owned(),
            slug: slug.to_owned(),
            role: None,
            lock: None,
            slots: Vec::new(),
        }));
        self.add_records(pass, &mut all);
        Holdings {
            shared: self.shared_files(pass, &all),
            all,
            clashes,
        }
    }

    /// Gives each its lock record, and the places that only the record still names.
    fn add_records(&self, pass: &Pass, all: &mut [Holding]) {
        let records = all.iter().enumerate().filter_map(|(index, holding)| {
            let file = pass.view.snapshot.get(&holding.record_path())?;
            Some(((holding.project.clone(), file), index))
        });
        let jobs: Vec<_> = records.collect();
        let locks = self.locks.all(&jobs, |(project, file), _| {
            load::lock(project, pass.reader.text_within(file, MAX_COLLECTION_BYTES))
        });
        for ((_, index), file) in jobs.into_iter().zip(locks) {
            let Holding {
                project,
                slug,
                role,
                slots: own,
                ..
            } = &all[index];
            let mut former = Vec::new();
            if let Ok(lock) = &file.lock {
                // After a change of slug, the old record may name a place that the new role now has.
                let is_free = |slot: &Slot| {
                    all.iter()
                        .flat_map(|holding| &holding.slots)
                        .all(|taken| !taken.is_same_place(slot))
                };
                // A file that `import` listed stays hand-written unless the role takes its place.
                let is_ours = |slot: &Slot| {
                    lock.wrote(&slot.path)
                        || role
                            .as_ref()
                            .is_some_and(|role| role.agent.valid_role().is_none())
                        || own.iter().any(|own| own.harness.id() == slot.harness.id())
                };
                former.extend(
                    Slot::recorded(project, slug, lock, own)
                        .filter(is_ours)
                        .filter(is_free),
                );
            }
            all[index].slots.extend(former);
            all[index].lock = Some(file);
        }
    }

    fn shared_files(&self, pass: &Pass, all: &[Holding]) -> FxHashMap<Arc<str>, Arc<SharedFile>> {
        let slots = all
            .iter()
            .flat_map(|holding| &holding.slots)
            .filter(|slot| slot.entry.is_some());
        let places: FxHashMap<&str, &dyn Harness> = slots
            .map(|slot| (slot.path.as_str(), slot.harness))
            .collect();
        let jobs = places.into_iter().filter_map(|(path, harness)| {
            Some((
                (path.into(), pass.view.snapshot.get(path)?),
                (harness, harness.shared_format()?),
            ))
        });
        let jobs: Vec<(Located, _)> = jobs.collect();
        let read = self.shared.all(&jobs, |(path, file), (harness, format)| {
            SharedFile::new(
                format,
                pass.reader
                    .source(path, file, harness.formats()[0].max_bytes),
            )
        });
        jobs.into_iter()
            .map(|((path, _), _)| path)
            .zip(read)
            .collect()
    }

    /// A job for each holding, in order.
    pub fn outputs(
        &self,
        pass: &Pass,
        holdings: &Holdings,
        resolutions: &Resolutions,
    ) -> Vec<Arc<Job<Outputs>>> {
        if holdings.all.is_empty() {
            return Vec::new();
        }
        let mut surroundings: FxHashMap<&str, Arc<Surroundings>> = FxHashMap::default();
        for Holding { project, .. } in &holdings.all {
            surroundings
                .entry(project)
                .or_insert_with(|| Arc::new(Surroundings::new(project, pass, resolutions)));
        }
        let (view, ignores) = (pass.view, self.ignores(pass, surroundings.keys().copied()));
        let jobs = holdings.all.iter().map(|holding| {
            let place = |slot: &Slot| {
                let shared = holdings
                    .shared
                    .get(slot.path.as_str())
                    .filter(|shared| shared.fault.is_none());
                let entry = slot
                    .entry
                    .as_ref()
                    .zip(shared)
                    .and_then(|(name, shared)| shared.entry_hash(name));
                let file = if shared.is_some() {
                    None
                } else {
                    view.snapshot.get(&slot.path)
                };
                let is_absent =
                    file.is_none() && !view.snapshot.files.contains_key(slot.path.as_str());
                let naming = (slot.path.as_str().into(), slot.harness.id());
                Occupant {
                    harness: slot.harness.id(),
                    file,
                    entry_hash: entry,
                    is_ignored: is_absent && is_ignored(&ignores, &slot.path),
                    named: view
                        .references
                        .named
                        .get(&naming)
                        .cloned()
                        .unwrap_or_default(),
                }
            };
            let key = OutputsKey {
                project: holding.project.clone(),
                slug: holding.slug.clone(),
                role: holding.role.clone().map(Same),
                lock: holding.lock.clone().map(Same),
                is_lock_ignored: holding.lock.is_none()
                    && is_ignored(&ignores, &holding.record_path()),
                places: holding.slots.iter().map(place).collect(),
                surroundings: surroundings[&*holding.project].clone(),
            };
            (key, holding)
        });
        self.outputs.all(&jobs.collect::<Vec<_>>(), |key, holding| {
            let slots = holding
                .slots
                .iter()
                .zip(&key.places)
                .map(|(slot, occupant)| Slot {
                    file: occupant.file.clone(),
                    named: occupant.named.clone(),
                    shared: holdings.shared.get(slot.path.as_str()).cloned(),
                    is_ignored: occupant.is_ignored,
                    ..slot.clone()
                });
            let case = Case {
                project: holding.project.clone(),
                slug: holding.slug.clone(),
                role: holding.role.clone(),
                lock: holding.lock.clone(),
                is_lock_ignored: key.is_lock_ignored,
                slots: slots.collect(),
                config_file: view.config_file.clone(),
                ceiling: key.surroundings.ceiling,
                projects: resolutions.in_project(&holding.project),
                reader: pass.reader.clone(),
            };
            job(move || case.check())
        })
    }

    /// Each ignore file that can cover what these projects' roles write, with its folder, outer ones first.
    fn ignores<'a, 'p>(
        &self,
        pass: &Pass<'a>,
        projects: impl Iterator<Item = &'p str>,
    ) -> Vec<(&'a str, Arc<Gitignore>)> {
        let folders: FxHashSet<&str> = projects.flat_map(folders_above).collect();
        // Outputs and records are all in a project's hidden folders.
        let is_near = |path: &str| {
            folders_above(path)
                .any(|folder| folders.contains(folder) && path[folder.len()..].starts_with('.'))
        };
        let files = pass
            .files
            .iter()
            .filter(|(path, _, class)| class.is_ignore && is_near(path));
        let jobs: Vec<_> = files
            .map(|&(path, file, _)| {
                (
                    (path.clone(), file.clone()),
                    path.trim_end_matches(".gitignore"),
                )
            })
            .collect();
        let read = self
            .ignores
            .all(&jobs, |(_, file), _| ignore_file(&pass.reader.text(file).0));
        let mut ignores: Vec<_> = jobs.iter().map(|(_, folder)| *folder).zip(read).collect();
        ignores.sort_by_key(|(folder, _)| folder.len());
        ignores
    }
}

impl Holding {
    fn record_path(&self) -> String {
        Lock::path(&self.project, &self.slug)
    }
}

impl Holdings {
    pub fn owned(&self) -> Owned<'_> {
        let slots = || self.all.iter().flat_map(|holding| &holding.slots);
        let paths = slots()
            .filter(|slot| slot.entry.is_none())
            .map(|slot| slot.path.as_str());
        let mut owned = Owned {
            paths: paths.collect(),
            entries: FxHashMap::default(),
        };
        let mut names: FxHashMap<&str, Vec<&String>> = FxHashMap::default();
        for slot in slots().filter(|slot| slot.entry.is_some()) {
            names.entry(&slot.path).or_default().extend(&slot.entry);
        }
        for (path, shared) in &self.shared {
            let names = names.remove(&**path).unwrap_or_default().into_iter();
            let spans: Vec<_> = names
                .filter_map(|name| Some(shared.entries.get(name)?.0.clone()))
                .collect();
            // A fault in the file is reported for each role that needs it.
            if shared.fault.is_some() || shared.entries.len() == spans.len() && !shared.has_repeats
            {
                owned.paths.insert(path);
            } else {
                owned.entries.insert(path, (shared, spans));
            }
        }
        owned
    }
}

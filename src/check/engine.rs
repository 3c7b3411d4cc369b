//! Puts a snapshot's files together into agents, and runs the rules on them.

use super::{
    Assessment, Outputs, Scope, Unit,
    claims::{Claim, OutputsKey},
    inventory::{self, Definition, Findings, LockFile, Reader, SettingsFile, SharedFile, findings},
    memo::Memo,
    personas,
    scope::Class,
};
use crate::{
    document::Span,
    harness::{HARNESSES, Harness, Project, roo_code::MODES_FILE},
    model::{Capabilities, Core, Target, sha256_of_parts},
    rules::{Agent, Site, Subject, Team},
    snapshot::{Content, File, Oid, Snapshot},
};
use ignore::gitignore::Gitignore;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, Mutex, PoisonError};

pub(super) type Source = (Arc<str>, File);

/// A file, its harness, that harness's settings files, and the entries in it that belong to roles.
type HandWrittenKey = (Source, Target, Vec<File>, Vec<Span>);

/// Remembers what it has parsed by blob id. Files on disk are taken not to change while it lives.
#[derive(Default)]
pub struct Engine {
    roles: Memo<(Source, Option<Capabilities>), Arc<Definition>>,
    pub(super) locks: Memo<File, LockFile>,
    settings: Memo<(Source, Target), SettingsFile>,
    shared: Memo<File, SharedFile>,
    pub(super) ignores: Memo<Source, Gitignore>,
    hand_written: Memo<HandWrittenKey, Vec<Arc<Definition>>>,
    pub(super) outputs: Memo<OutputsKey, (Arc<Outputs>, Arc<Scope>)>,
    pub(super) personas: personas::Memos,
    missing: Arc<Mutex<Option<Oid>>>,
}

/// The part of a snapshot that a change can have affected.
#[derive(Default)]
pub struct Focus {
    pub paths: FxHashSet<Arc<str>>,
    /// Names of changed entries in the shared file.
    pub entries: FxHashSet<String>,
    /// Whether a role or a lock record is among the paths.
    pub has_roles: bool,
    /// If set, no other agent's files are even read.
    pub only: Option<FxHashSet<String>>,
}

/// One snapshot on its way through the engine.
pub(super) struct Pass<'a> {
    pub engine: &'a Engine,
    pub scope: &'a Arc<Scope>,
    pub snapshot: &'a Snapshot,
    pub reader: Reader,
    pub files: Vec<(&'a Arc<str>, &'a File, Class)>,
    pub projects: FxHashMap<(Target, &'a str), (Project, Vec<File>)>,
    pub shared: Option<Arc<SharedFile>>,
    pub findings: Findings,
}

impl Engine {
    /// An object that git did not have since the last call, which leaves results incomplete.
    pub fn take_missing(&self) -> Option<Oid> {
        self.missing
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
    }

    /// Whether nothing is remembered yet, so that reading is worth two threads.
    fn is_cold(&self) -> bool {
        self.shared.is_unused()
    }

    pub(super) fn reader(&self, snapshot: &Snapshot) -> Reader {
        Reader {
            store: snapshot.store.clone(),
            missing: self.missing.clone(),
        }
    }

    pub(super) fn shared_files(&self, snapshots: &[&Snapshot]) -> Vec<Arc<SharedFile>> {
        let jobs: Vec<_> = snapshots
            .iter()
            .filter_map(|snapshot| Some((snapshot.get(MODES_FILE)?, *snapshot)))
            .collect();
        self.shared.all(&jobs, |file, snapshot| {
            inventory::shared(self.reader(snapshot).text(MODES_FILE, file))
        })
    }

    /// `governing` is a locked core from before the change, which binds beside the snapshot's own.
    /// With a `focus`, findings of agents outside it are left out.
    pub fn assess(
        &self,
        snapshot: Snapshot,
        scope: &Arc<Scope>,
        governing: Option<&Core>,
        focus: Option<&Focus>,
    ) -> Assessment {
        let cores = || [Some(&scope.config.core), governing].into_iter().flatten();
        let sees_excluded = cores().any(|core| core.locked || !core.rules.is_empty());
        let classes = scope.classes(snapshot.files.keys());
        let files = snapshot
            .files
            .iter()
            .zip(classes)
            .map(|((path, file), class)| (path, file, class));
        let only = focus.and_then(|focus| focus.only.as_ref());
        let is_read = |path: &str, class: &Class| {
            class.is_settings || class.is_ignore || only.is_none_or(|only| only.contains(path))
        };
        let mut pass = Pass {
            engine: self,
            scope,
            snapshot: &snapshot,
            reader: self.reader(&snapshot),
            files: files
                .filter(|(path, _, class)| {
                    (sees_excluded || !class.is_excluded) && is_read(path, class)
                })
                .collect(),
            projects: FxHashMap::default(),
            shared: None,
            findings: Vec::new(),
        };
        pass.note_unreachable();
        pass.read_settings();
        let (roles, mut shared) = crate::parallel::join(
            || pass.read_roles(),
            || self.shared_files(&[&snapshot]),
            self.is_cold(),
        );
        pass.shared = shared.pop();
        let claims = pass.claims(&roles, focus);
        let hand_written = pass.read_hand_written(&claims);
        let (mut units, orphans) = pass.check_outputs(&roles, claims, focus);
        units.extend(hand_written.into_iter().chain(pass.read_aiox()));
        units
            .iter_mut()
            .for_each(|unit| unit.is_excluded = scope.config.exclude.matches(&unit.agent().path));
        pass.check_definitions(&units, focus);
        let ceiling = cores().fold(Capabilities::ALL, |ceiling, core| ceiling & core.ceiling());
        pass.check_team(&units, ceiling);
        let personas = pass.check_personas(&units, focus);
        let findings = distinguish(pass.findings);
        Assessment {
            scope: scope.clone(),
            snapshot,
            units,
            orphans,
            personas,
            findings,
        }
    }
}

impl<'a> Pass<'a> {
    /// Links and submodules that stand for a whole folder; a single file reports its own trouble.
    fn note_unreachable(&mut self) {
        for (path, file, class) in &self.files {
            if matches!(file.content, Content::Unreachable(_))
                && class.role.is_none()
                && class.agent_of.is_none()
                && !class.is_settings
            {
                let (text, fault) = self.reader.text(path, file);
                self.findings.extend(fault.iter().flat_map(|fault| {
                    findings(&Subject::Unreadable(Site::file(path, &text), fault))
                }));
            }
        }
    }

    fn read_settings(&mut self) {
        let files = self.files.iter().filter(|(_, _, class)| class.is_settings);
        let readers = files.flat_map(|&(path, file, _)| {
            HARNESSES.into_iter().filter_map(move |harness| {
                Some((
                    ((path.clone(), file.clone()), harness.id()),
                    (harness, harness.locate_settings(path)?),
                ))
            })
        });
        let jobs: Vec<_> = readers.collect();
        let read = self
            .engine
            .settings
            .all(&jobs, |((path, file), _), (harness, _)| {
                inventory::settings(path, *harness, self.reader.text(path, file))
            });
        for ((((_, file), id), (_, folder)), settings) in jobs.iter().zip(&read) {
            let (project, files) = self.projects.entry((*id, *folder)).or_default();
            project.0.push(settings.settings.clone());
            files.push(file.clone());
        }
        let mut seen = FxHashSet::default();
        for (((_, id), (_, folder)), settings) in jobs.iter().zip(&read) {
            // Several harnesses read an editor's settings; one fault in the file is one finding.
            let applies = self.projects[&(*id, *folder)].0.applies(&settings.settings);
            let fresh = settings.findings.iter().filter(|found| {
                applies && seen.insert((found.rule, &found.path, found.line, found.column))
            });
            self.findings.extend(fresh.cloned());
        }
    }

    fn read_roles(&self) -> Vec<Arc<Definition>> {
        let jobs: Vec<_> = self
            .files
            .iter()
            .filter_map(|&(path, file, class)| {
                Some((((path.clone(), file.clone()), class.role?), ()))
            })
            .collect();
        let read = self
            .engine
            .roles
            .all(&jobs, |((path, file), capabilities), ()| {
                inventory::role(path, self.reader.text(path, file), *capabilities)
            });
        read.iter().map(|role| Arc::clone(&**role)).collect()
    }

    fn read_hand_written(&self, claims: &[Claim]) -> Vec<Unit> {
        let slots = || claims.iter().flat_map(|claim| &claim.slots);
        let owned: FxHashSet<&str> = slots()
            .filter(|slot| slot.entry.is_none())
            .map(|slot| slot.path.as_str())
            .collect();
        let entries = self.shared.iter().flat_map(|shared| {
            slots().filter_map(|slot| Some(shared.entries.get(slot.entry.as_ref()?)?.0.clone()))
        });
        let generated: Vec<Span> = entries.collect();
        // A fault in the shared file is reported for each role that needs it.
        let is_all_generated = self
            .shared
            .as_ref()
            .is_some_and(|shared| match shared.fault {
                Some(_) => slots().any(|slot| slot.entry.is_some()),
                None => shared.entries.len() == generated.len() && !shared.has_repeats,
            });
        let jobs = self
            .files
            .iter()
            .filter(|(path, _, _)| !owned.contains(&***path))
            .filter_map(|&(path, file, class)| {
                let harness: &dyn Harness = class.agent_of?;
                let is_shared = &**path == MODES_FILE;
                let project = Some(&self.projects)
                    .filter(|all| !all.is_empty())
                    .and_then(|all| all.get(&(harness.id(), Scope::place(harness, path).project)));
                let settings = project.map(|(_, files)| files.clone()).unwrap_or_default();
                let key = (
                    (path.clone(), file.clone()),
                    harness.id(),
                    settings,
                    if is_shared {
                        generated.clone()
                    } else {
                        Vec::new()
                    },
                );
                (!is_shared || !is_all_generated).then_some((key, (harness, project)))
            });
        let read = self.engine.hand_written.all(
            &jobs.collect::<Vec<_>>(),
            |((path, file), _, _, generated), (harness, project)| {
                let text = match self.shared.as_ref().filter(|_| &**path == MODES_FILE) {
                    Some(shared) => (shared.text.clone(), shared.fault.clone()),
                    None => {
                        let (text, fault) = self.reader.text(path, file);
                        (Arc::new(text), fault)
                    }
                };
                inventory::hand_written(
                    path,
                    *harness,
                    text,
                    file.is_link,
                    project.map_or(&Project::default(), |(project, _)| project),
                    generated,
                )
            },
        );
        settle(read.iter().flat_map(|file| file.iter()).collect())
    }

    fn check_definitions(&mut self, units: &[Unit], focus: Option<&Focus>) {
        // A role or record that comes or goes changes whose its files are, without changing them.
        let has_new_owner = |agent: &Agent| {
            focus.is_some_and(|focus| {
                focus.has_roles && agent.reading().is_some() && agent.project.is_empty()
            })
        };
        let is_changed = |unit: &&Unit| {
            focus.is_none_or(|focus| focus.paths.contains(&unit.agent().path))
                || has_new_owner(unit.agent())
        };
        // Namesakes can share a fingerprint, so they are told apart together.
        let names: FxHashSet<&str> = units
            .iter()
            .filter(|unit| focus.is_some() && is_changed(unit))
            .map(|unit| unit.agent().name.as_str())
            .collect();
        let wanted = || {
            units
                .iter()
                .filter(|unit| is_changed(unit) || names.contains(unit.agent().name.as_str()))
                .map(|unit| &unit.definition)
        };
        let unchecked: Vec<_> = wanted()
            .filter(|definition| !definition.is_checked())
            .collect();
        crate::parallel::map(&unchecked, |definition| definition.findings());
        self.findings.extend(
            wanted()
                .flat_map(|definition| definition.findings())
                .cloned(),
        );
    }

    fn check_team(&mut self, units: &[Unit], ceiling: Capabilities) {
        let agents = |is_excluded: bool| {
            units
                .iter()
                .filter(|unit| unit.is_excluded == is_excluded && !unit.is_stopped)
                .map(Unit::agent)
                .collect()
        };
        let edited = units.iter().flat_map(|unit| {
            let files = unit
                .outputs
                .iter()
                .flat_map(|outputs| &outputs.files)
                .filter(|file| file.is_edited() && !file.widened.is_empty());
            files.map(|file| (unit.agent(), file.harness.id(), file.widened))
        });
        let team = Team {
            members: agents(false),
            excluded: agents(true),
            edited: edited.collect(),
            config: &self.scope.config,
            ceiling,
        };
        self.findings.extend(findings(&Subject::Team(&team)));
    }
}

/// Applies what hand-written agents of one project do to each other.
fn settle(definitions: Vec<&Arc<Definition>>) -> Vec<Unit> {
    fn place(agent: &Agent) -> (Option<Target>, &str) {
        (agent.site().harness, &agent.project)
    }
    let agents = || definitions.iter().map(|definition| &definition.agent);
    let amends = |agent: &Agent| agent.reading().is_some_and(|own| own.amends_namesake);
    let stopped: FxHashSet<_> = agents()
        .filter(|agent| agent.reading().is_some_and(|own| own.stops_project))
        .map(place)
        .collect();
    let is_merged = |inline: &Agent| {
        amends(inline)
            && agents().any(|file| {
                !amends(file) && file.name == inline.name && place(file) == place(inline)
            })
    };
    let kept = definitions
        .iter()
        .filter(|definition| !is_merged(&definition.agent));
    let unit = |definition: &&Arc<Definition>| {
        let is_stopped = !stopped.is_empty() && stopped.contains(&place(&definition.agent));
        Unit {
            is_stopped,
            ..Unit::new(Arc::clone(definition))
        }
    };
    kept.map(unit).collect()
}

/// Gives each repeat of an offence its own fingerprint, so that accepting one covers no other.
pub(super) fn distinguish(mut findings: Findings) -> Findings {
    let mut seen: FxHashMap<&str, usize> =
        FxHashMap::with_capacity_and_hasher(findings.len(), Default::default());
    let counted = findings.iter().map(|finding| {
        *seen
            .entry(&finding.fingerprint)
            .and_modify(|count| *count += 1)
            .or_insert(0)
    });
    let repeats: Vec<(usize, usize)> = counted
        .enumerate()
        .filter(|(_, count)| *count > 0)
        .collect();
    for (index, count) in repeats {
        let finding = Arc::make_mut(&mut findings[index]);
        finding.fingerprint =
            sha256_of_parts([finding.fingerprint.as_str(), &count.to_string()])[..12].to_owned();
    }
    findings
}

//! Which files belong to which role, and whether they are in order.

use super::{
    Focus, Outputs, Unit,
    engine::{Pass, Source},
    inventory::{self, Definition, LockFile, findings},
    outputs::{Case, Slot, slots},
};
use crate::{
    compile::Lock,
    document,
    harness::{HARNESSES, roo_code::MODES_FILE},
    model::{Target, is_slug},
    rules::{Agent, Subject},
    snapshot::File,
};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct OutputsKey {
    slug: String,
    /// The address of the scope, which the result keeps alive.
    scope: usize,
    role: Option<Source>,
    /// The lock record, each output, then the settings files at the root.
    files: Vec<Option<File>>,
    entry: Option<u64>,
    ignored: Vec<bool>,
}

/// A role, a lock record or both, and the places that belong to them.
pub(super) struct Claim<'a> {
    slug: &'a str,
    role: Option<&'a Arc<Definition>>,
    lock: Option<(File, Arc<LockFile>)>,
    pub slots: Vec<Slot>,
}

impl Claim<'_> {
    fn is_in(&self, focus: &Focus) -> bool {
        let has = |path: &str| focus.paths.contains(path);
        self.role
            .map_or(focus.has_roles, |role| has(&role.agent.path))
            || has(&Lock::path(self.slug))
            || self.slots.iter().any(|slot| {
                slot.entry
                    .as_ref()
                    .map_or_else(|| has(&slot.path), |name| focus.entries.contains(name))
            })
    }
}

impl<'a> Pass<'a> {
    pub(super) fn claims<'r>(
        &mut self,
        roles: &'r [Arc<Definition>],
        focus: Option<&Focus>,
    ) -> Vec<Claim<'r>>
    where
        'a: 'r,
    {
        let scope = self.scope;
        let claim = |slug: &'r str, role: Option<&'r Arc<Definition>>| Claim {
            slug,
            role,
            lock: None,
            slots: slots(
                slug,
                role.and_then(|role| role.agent.valid_role()),
                &scope.config,
            ),
        };
        let mut owners: FxHashMap<String, &Agent> = FxHashMap::default();
        let mut claims = Vec::new();
        for role in roles.iter().filter(|role| is_slug(&role.agent.name)) {
            match *owners
                .entry(role.agent.name.replace('_', "-"))
                .or_insert(&role.agent)
            {
                first if std::ptr::eq(first, &role.agent) => {
                    claims.push(claim(&role.agent.name, Some(role)))
                }
                first => self
                    .findings
                    .extend(findings(&Subject::Clash(&role.agent, first))),
            }
        }
        let slugs: FxHashSet<&str> = roles.iter().map(|role| role.agent.name.as_str()).collect();
        let records = self
            .files
            .iter()
            .filter(|(_, _, class)| class.is_lock)
            .map(|(path, _, _)| document::stem(path));
        claims.extend(
            records
                .filter(|slug| !slugs.contains(slug))
                .map(|slug| claim(slug, None)),
        );

        // Outside the focus, a record can only say that some unclaimed file is an orphan.
        let focus = focus.filter(|_| !self.has_unclaimed_files(&claims));
        let wanted = claims
            .iter()
            .enumerate()
            .filter(|(_, claim)| focus.is_none_or(|focus| claim.is_in(focus)));
        let jobs: Vec<_> = wanted
            .filter_map(|(index, claim)| Some((self.snapshot.get(&Lock::path(claim.slug))?, index)))
            .collect();
        let locks = self
            .engine
            .locks
            .all(&jobs, |file, _| inventory::lock(self.reader.text("", file)));
        for ((file, index), lock) in jobs.into_iter().zip(locks) {
            let (slug, own) = (claims[index].slug, &claims[index].slots);
            let former = lock
                .lock
                .iter()
                .flat_map(|lock| Slot::recorded(slug, lock, own));
            // After a change of slug, the old record may name a place that the new role now has.
            let is_free = |slot: &Slot| {
                claims
                    .iter()
                    .flat_map(|claim| &claim.slots)
                    .all(|taken| (&taken.path, &taken.entry) != (&slot.path, &slot.entry))
            };
            // A file that `import` listed stays hand-written unless the role takes its place.
            let role = claims[index].role;
            let is_ours = |slot: &Slot| {
                lock.lock.as_ref().is_ok_and(|lock| lock.wrote(&slot.path))
                    || role.is_some_and(|role| role.agent.valid_role().is_none())
                    || own.iter().any(|own| own.harness.id() == slot.harness.id())
            };
            let former: Vec<Slot> = former.filter(is_free).filter(is_ours).collect();
            claims[index].slots.extend(former);
            claims[index].lock = Some((file, lock));
        }
        claims
    }

    fn has_unclaimed_files(&self, claims: &[Claim]) -> bool {
        let slots = || claims.iter().flat_map(|claim| &claim.slots);
        let claimed: FxHashSet<&str> = slots()
            .map(|slot| slot.entry.as_ref().unwrap_or(&slot.path).as_str())
            .collect();
        let files = self
            .files
            .iter()
            .filter(|(path, _, class)| class.agent_of.is_some() && &***path != MODES_FILE)
            .map(|(path, _, _)| &***path);
        let entries = self
            .shared
            .iter()
            .flat_map(|shared| shared.entries.keys())
            .map(String::as_str);
        files.chain(entries).any(|place| !claimed.contains(place))
    }

    pub(super) fn check_outputs(
        &mut self,
        roles: &[Arc<Definition>],
        mut claims: Vec<Claim>,
        focus: Option<&Focus>,
    ) -> (Vec<Unit>, Vec<Arc<Outputs>>) {
        claims.retain(|claim| focus.is_none_or(|focus| claim.is_in(focus)));
        let ignores = if claims.is_empty() {
            Vec::new()
        } else {
            self.read_ignores()
        };
        let is_ignored = |path: &str| {
            let deepest_first = ignores
                .iter()
                .rev()
                .filter(|(folder, _)| path.starts_with(folder));
            let mut verdicts = deepest_first.map(|(folder, ignore)| {
                ignore.matched_path_or_any_parents(&path[folder.len()..], false)
            });
            verdicts
                .find(|verdict| !verdict.is_none())
                .is_some_and(|verdict| verdict.is_ignore())
        };
        let at_root = HARNESSES
            .iter()
            .filter_map(|harness| self.projects.get(&(harness.id(), "")));
        let settings: Vec<Option<File>> = at_root
            .flat_map(|(_, files)| files)
            .cloned()
            .map(Some)
            .collect();
        let jobs = claims.into_iter().map(|mut claim| {
            let mut entry = None;
            for slot in &mut claim.slots {
                match (&slot.entry, &self.shared) {
                    (Some(name), Some(shared)) if shared.fault.is_none() => {
                        entry = shared.entry_hash(name)
                    }
                    _ => slot.file = self.snapshot.get(&slot.path),
                }
                slot.is_ignored = slot.file.is_none()
                    && !self.snapshot.files.contains_key(slot.path.as_str())
                    && is_ignored(&slot.path);
            }
            let lock = claim.lock.as_ref().map(|(file, _)| file.clone());
            let ignored = claim
                .slots
                .iter()
                .map(|slot| slot.is_ignored)
                .chain([lock.is_none() && is_ignored(&Lock::path(claim.slug))])
                .collect();
            let files = std::iter::once(lock)
                .chain(claim.slots.iter().map(|slot| slot.file.clone()))
                .chain(settings.iter().cloned())
                .collect();
            let role = claim.role.and_then(|role| {
                Some((
                    role.agent.path.clone(),
                    self.snapshot.get(&role.agent.path)?,
                ))
            });
            (
                OutputsKey {
                    slug: claim.slug.to_owned(),
                    scope: Arc::as_ptr(self.scope) as usize,
                    role,
                    files,
                    entry,
                    ignored,
                },
                claim,
            )
        });
        let jobs: Vec<_> = jobs.collect();
        let project = |id: Target| {
            self.projects
                .get(&(id, ""))
                .map(|(project, _)| project.clone())
                .unwrap_or_default()
        };
        let checked = self.engine.outputs.all(&jobs, |key, claim| {
            let case = Case {
                slug: claim.slug,
                agent: claim.role.map(|role| &role.agent),
                lock: claim.lock.as_ref().map(|(_, lock)| &**lock),
                is_lock_ignored: key.ignored.last() == Some(&true),
                slots: &claim.slots,
                shared: self.shared.as_deref(),
                config: &self.scope.config,
                project: &project,
                reader: &self.reader,
            };
            (Arc::new(case.check()), self.scope.clone())
        });
        let (mut of_role, mut orphans) = (FxHashMap::default(), Vec::new());
        for ((_, claim), checked) in jobs.iter().zip(checked) {
            self.findings.extend(checked.0.findings.iter().cloned());
            match claim.role {
                Some(role) => drop(of_role.insert(Arc::as_ptr(role), checked.0.clone())),
                None => orphans.push(checked.0.clone()),
            }
        }
        let unit = |role: &Arc<Definition>| Unit {
            outputs: of_role.remove(&Arc::as_ptr(role)),
            ..Unit::new(role.clone())
        };
        (roles.iter().map(unit).collect(), orphans)
    }

    /// Each ignore file with its folder, outer ones first.
    fn read_ignores(&self) -> Vec<(&'a str, Arc<Gitignore>)> {
        let files = self.files.iter().filter(|(_, _, class)| class.is_ignore);
        let jobs: Vec<_> = files
            .map(|&(path, file, _)| {
                (
                    (path.clone(), file.clone()),
                    path.trim_end_matches(".gitignore"),
                )
            })
            .collect();
        let read = self.engine.ignores.all(&jobs, |(path, file), _| {
            let mut builder = GitignoreBuilder::new("");
            // Git skips a line that it can't parse, too.
            self.reader
                .text(path, file)
                .0
                .lines()
                .for_each(|line| drop(builder.add_line(None, line)));
            builder.build().unwrap_or_else(|_| Gitignore::empty())
        });
        let mut ignores: Vec<_> = jobs.iter().map(|(_, folder)| *folder).zip(read).collect();
        ignores.sort_by_key(|(folder, _)| folder.len());
        ignores
    }
}

//! Tells what git left in an output, merging two compiled versions, from what a person typed.

use super::job::{Job, SyncOptions};
use crate::{
    check::{OutputFile, WorkTree},
    compile::Lock,
    document::{Text, conflict},
    error::Error,
    rules::DriftState,
    snapshot::Snapshot,
    workspace::files::{record_of, text_at},
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

/// Where git keeps the sides of a merge, rebase, cherry-pick or stash: in the index until
/// `git add`, and under these names until the commit.
const SIDES: [&str; 6] = [
    "HEAD",
    ":2",
    ":3",
    "MERGE_HEAD",
    "REBASE_HEAD",
    "CHERRY_PICK_HEAD",
];

/// How many commits back the point at which two branches parted is looked for.
const MAX_VERSIONS: usize = 30;

/// A shared file that holds a conflict, and with which nothing else is wrong.
struct SharedConflict {
    path: String,
    sides: [String; 2],
    /// The entries in which the sides differ.
    differing: BTreeSet<String>,
}

pub struct Merge<'a> {
    tree: &'a WorkTree,
    snapshot: &'a Snapshot,
    shared: Vec<SharedConflict>,
    versions: RefCell<FxHashMap<String, Rc<[Text]>>>,
}

impl<'a> Merge<'a> {
    pub fn new(tree: &'a WorkTree, snapshot: &'a Snapshot, jobs: &[Job]) -> Self {
        let files = jobs.iter().flat_map(Job::files);
        let formats: BTreeMap<&str, _> = files
            .filter_map(|file| Some((&*file.path, file.harness.shared_format()?)))
            .collect();
        let shared = formats.into_iter().filter_map(|(path, format)| {
            let sides = conflict::sides(&text_at(snapshot, path)?)?;
            Some(SharedConflict {
                differing: (format.differing_entries)(&sides[0], &sides[1])?,
                path: path.to_owned(),
                sides,
            })
        });
        Self {
            tree,
            snapshot,
            shared: shared.collect(),
            versions: RefCell::default(),
        }
    }

    /// The file on each side that has it.
    fn versions(&self, path: &str) -> Rc<[Text]> {
        let read = |side: &&str| {
            let repository = self.tree.repository.as_ref()?;
            let bytes = repository.output(&["cat-file", "blob", &format!("{side}:{path}")]);
            Some(Text::decode(&bytes.ok()?).0)
        };
        let mut known = self.versions.borrow_mut();
        let versions = known
            .entry(path.to_owned())
            .or_insert_with(|| SIDES.iter().filter_map(read).collect());
        Rc::clone(versions)
    }

    /// Whether an output that looks edited holds only what `sync` wrote on one side or the other.
    pub fn made(&self, job: &Job, file: &OutputFile, options: SyncOptions) -> bool {
        let record = text_at(self.snapshot, &job.record_path()).unwrap_or_default();
        let record_sides = conflict::sides(&record);
        let own_part = |text: &str| file.harness.own_part(text, file.entry.as_deref()).ok()?;
        let shared = self.shared.iter().find(|shared| shared.path == file.path);
        let found = text_at(self.snapshot, &file.path).unwrap_or_default();
        let found_sides: Vec<String> = match shared {
            Some(SharedConflict { sides, .. }) => {
                sides.iter().filter_map(|side| own_part(side)).collect()
            }
            _ if file.is_unreadable() => return false,
            _ if file.state == Some(DriftState::Unmerged) => {
                conflict::sides(&found).map_or_else(|| vec![found.to_string()], Vec::from)
            }
            _ if record_sides.is_some() => own_part(&found).into_iter().collect(),
            _ => {
                return self.was_added_on_one_side(
                    job,
                    file,
                    &own_part(&found).unwrap_or_default(),
                );
            }
        };
        let fresh = fresh_text(job, file);
        let is_fresh = found_sides.iter().all(|side| Some(side) == fresh.as_ref());
        if is_fresh || job.is_named_with_force(file, options) {
            return true;
        }

        let committed = self.versions(&job.record_path());
        let records = committed.iter().chain([&record]).map(|text| &**text);
        let records = records.chain(record_sides.iter().flatten().map(String::as_str));
        let records: Vec<Lock> = records
            .filter_map(|text| Lock::parse(job.project, text).ok())
            .collect();
        let is_recorded = |text: &String| {
            let text = Text::new(text.clone());
            let has_it = |lock: &Lock| lock.has(file.harness, &file.path, &text);
            records.iter().any(has_it)
        };
        let versions = self.versions(&file.path);
        let versions = versions.iter().filter_map(|text| own_part(text));
        let mut compiled: Vec<String> = versions.chain(found_sides.clone()).collect();
        compiled.retain(is_recorded);
        compiled.extend(fresh);
        self.are_compiled(job, file, &found_sides, compiled)
    }

    /// The file in the index, then in each commit that changed it, newest first.
    /// `None` if they can't all be read, which proves nothing and so leaves the file as it is.
    fn history(&self, path: &str) -> Option<Vec<Text>> {
        let versions = self
            .tree
            .repository
            .as_ref()?
            .versions(path, MAX_VERSIONS)
            .ok()?;
        versions
            .map(|bytes| Some(Text::decode(&bytes.ok()?).0))
            .collect()
    }

    /// Whether each of `texts` is made of what `sync` wrote. A squash keeps no name for the other
    /// side, whose lines are then those of the merged role and of some earlier record.
    fn are_compiled(
        &self,
        job: &Job,
        file: &OutputFile,
        texts: &[String],
        mut compiled: Vec<String>,
    ) -> bool {
        let are_mixed = |compiled: &[String]| texts.iter().all(|text| is_mix_of(text, compiled));
        let path = job.record_path();
        let current = record_of(self.snapshot, job.project, job.slug).unwrap_or_default();
        are_mixed(&compiled)
            || self.history(&path).iter().flatten().any(|text| {
                let earlier = Lock::parse(job.project, text).unwrap_or_default();
                compiled.extend(earlier.text_of(&file.path));
                compiled.extend(current.text_with_prompt_of(&earlier, &file.path));
                are_mixed(&compiled)
            })
    }

    /// One side added this target while the other changed the prompt, so the merged record has a
    /// newer prompt than the output.
    fn was_added_on_one_side(&self, job: &Job, file: &OutputFile, found: &str) -> bool {
        let record = record_of(self.snapshot, job.project, job.slug);
        let Some(recorded) = record.and_then(|record| record.text_of(&file.path)) else {
            return false;
        };
        let own_part = |text: Text| file.harness.own_part(&text, file.entry.as_deref()).ok()?;
        let history = self.history(&file.path).unwrap_or_default();
        let mut versions = history.into_iter().map_while(own_part).peekable();
        let is_as_added = versions.peek().is_some() && versions.all(|version| version == found);
        is_as_added && self.are_compiled(job, file, &[found.to_owned()], vec![recorded])
    }

    /// The shared file is written whole, so a conflict in it is settled for all or for none. One
    /// in a hand-written mode, or in the entry of a role that is held back, stays.
    pub fn keep_shared_conflicts(&self, jobs: &mut [Job], is_ready: impl Fn(&Job) -> bool) {
        for SharedConflict {
            path, differing, ..
        } in &self.shared
        {
            let mut replaced = FxHashSet::default();
            for job in jobs.iter().filter(|job| is_ready(job)) {
                let files = job
                    .files()
                    .iter()
                    .filter(|file| file.path == *path && !job.spares(file));
                replaced.extend(files.filter_map(|file| file.entry.as_ref()));
            }
            if !differing.iter().all(|name| replaced.contains(name)) {
                for job in &mut *jobs {
                    job.released.retain(|released| *released != path);
                }
            }
        }
    }

    /// A conflict inside a role's code block reads like a quoted one, but neither side has it.
    pub fn unsettled(&self, job: &Job) -> Option<Error> {
        let agent = job.agent.filter(|agent| agent.valid_role().is_some())?;
        let first = conflict::markers(&agent.text).next()?;
        let count = |text: &Text| conflict::markers(text).count();
        let versions = self.versions(&agent.path);
        let is_merging = versions.len() > 1;
        if !is_merging
            || versions
                .iter()
                .any(|side| count(side) >= count(&agent.text))
        {
            return None;
        }
        Some(conflict::fault(first).into_error(&agent.path, &agent.text))
    }
}

fn fresh_text(job: &Job, file: &OutputFile) -> Option<String> {
    let outputs = job.compile()?.outputs;
    let output = outputs.iter().find(|output| output.path == file.path)?;
    Some(output.text.to_string())
}

/// A prompt that is spelt as one string has lines too.
fn lines_of(text: &str) -> FxHashSet<&str> {
    text.lines().flat_map(|line| line.split("\\n")).collect()
}

/// Whether `text` has no line that all of `sources` lack, and lacks none that all of them have.
fn is_mix_of(text: &str, sources: &[String]) -> bool {
    let lines = lines_of(text);
    let sources: Vec<FxHashSet<&str>> = sources.iter().map(|text| lines_of(text)).collect();
    let is_in_any = |line: &&str| sources.iter().any(|source| source.contains(line));
    let is_in_all = |line: &&&str| sources.iter().all(|source| source.contains(**line));
    let mut common = sources.iter().take(1).flatten().filter(is_in_all);
    lines.iter().all(is_in_any) && common.all(|line| lines.contains(line))
}

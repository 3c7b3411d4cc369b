//! The files that a harness's file names, such as an agent's prompt or a hook's script. They can stand anywhere, so
//! they are looked up, not listed.

use super::{
    discovery::Discovery,
    membership::{Claimed, Claims, Membership},
    memo::Memo,
    reader::Reader,
};
use crate::{
    document::MAX_FILE_BYTES,
    harness::{Input, Kind, Referred},
    model::Target,
    snapshot::{Content, File, ReadError, Snapshot},
};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{collections::BTreeMap, sync::Arc};

/// What a snapshot has at a path that a file names.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Found {
    Files(Vec<(Arc<str>, File)>),
    Missing,
    Ignored,
}

impl Found {
    pub fn read(&self, reader: &Reader) -> Referred {
        match self {
            Self::Files(files) => Referred::Files(
                files
                    .iter()
                    .map(|(path, file)| reader.source(path, file, MAX_FILE_BYTES))
                    .collect(),
            ),
            Self::Missing => Referred::Missing,
            Self::Ignored => Referred::Untracked,
        }
    }
}

/// What a file names, by path.
pub type Named = Vec<(String, Found)>;

pub fn read(named: &Named, reader: &Reader) -> Vec<(String, Referred)> {
    named
        .iter()
        .map(|(path, found)| (path.clone(), found.read(reader)))
        .collect()
}

/// What a snapshot's files say of each other.
#[derive(PartialEq)]
pub struct References {
    pub claims: Claims,
    /// By the path and the harness of the file that names them.
    pub named: BTreeMap<(Arc<str>, Target), Named>,
}

/// The paths in one file.
struct Paths {
    /// Those that its format is to be given.
    referred: Vec<String>,
    /// The scripts of its autoruns, unless those depend on `referred`.
    scripts: Vec<String>,
}

#[derive(Default)]
pub struct Finder {
    membership: Membership,
    paths: Memo<Claimed, Paths>,
    imports: Memo<Claimed, Paths>,
    scripts: Memo<(Claimed, Named), Vec<String>>,
    ignores: Memo<Option<File>, Gitignore>,
}

/// A file that can't be read says so when it is loaded.
fn paths(claimed: &Claimed, reader: &Reader) -> Paths {
    let format = claimed.claim.format;
    let (source, _) = reader.source(&claimed.path, &claimed.file, format.max_bytes);
    let input = claimed.input(&source);
    let referred = format
        .refers_to
        .map(|refers_to| refers_to(&input))
        .unwrap_or_default();
    let scripts = if referred.is_empty() {
        format.scripts(&input)
    } else {
        Vec::new()
    };
    Paths { referred, scripts }
}

impl Finder {
    pub fn find(
        &self,
        snapshot: &Snapshot,
        discovery: &Discovery,
    ) -> Result<References, ReadError> {
        let reader = Reader {
            store: snapshot.store.clone(),
            ..Reader::default()
        };
        let claims = self.membership.claims(snapshot, discovery, &reader)?;
        let naming = claims
            .all
            .iter()
            .filter(|claimed| claimed.claim.format.names_files());
        let jobs: Vec<(Claimed, ())> = naming.map(|claimed| (claimed.clone(), ())).collect();
        let stated = self.paths.all(&jobs, |claimed, ()| paths(claimed, &reader));
        let mut search = Search {
            snapshot,
            reader: &reader,
            parsed: &self.ignores,
            ignores: FxHashMap::default(),
        };
        let mut named: Vec<Named> = Vec::new();
        for ((claimed, ()), paths) in jobs.iter().zip(&stated) {
            let mut own = Named::new();
            search.add(
                &mut own,
                &paths.referred,
                claimed.claim.format.kind.is_prose(),
            )?;
            search.add(&mut own, &paths.scripts, true)?;
            named.push(own);
        }
        self.follow_imports(&jobs, &mut named, &mut search)?;

        let later = (0..jobs.len()).filter(|at| {
            !stated[*at].referred.is_empty() && jobs[*at].0.claim.format.kind != Kind::Instructions
        });
        let later: Vec<_> = later
            .map(|at| ((jobs[at].0.clone(), named[at].clone()), at))
            .collect();
        let scripts = self.scripts.all(&later, |(claimed, named), _| {
            let (source, _) =
                reader.source(&claimed.path, &claimed.file, claimed.claim.format.max_bytes);
            claimed.claim.format.scripts(&Input {
                referred: &read(named, &reader),
                ..claimed.input(&source)
            })
        });
        for ((_, at), scripts) in later.iter().zip(scripts) {
            search.add(&mut named[*at], &scripts, true)?;
        }
        reader.missing.check()?;
        self.ignores.end_round();
        let keys = jobs
            .into_iter()
            .map(|(claimed, ())| (claimed.path, claimed.claim.harness.id()));
        Ok(References {
            named: keys
                .zip(named)
                .filter(|(_, named)| !named.is_empty())
                .collect(),
            claims,
        })
    }

    /// Adds what the imported files import in turn, as deep as each format goes.
    fn follow_imports(
        &self,
        jobs: &[(Claimed, ())],
        named: &mut [Named],
        search: &mut Search,
    ) -> Result<(), ReadError> {
        let mut followed = vec![0; jobs.len()];
        let mut imported_so_far = Vec::new();
        for depth in 1.. {
            let fresh = imported_so_far.len();
            for (at, (importer, ())) in jobs
                .iter()
                .enumerate()
                .filter(|(_, (it, ()))| it.claim.format.depth > depth)
            {
                for (_, found) in
                    &named[at][std::mem::replace(&mut followed[at], named[at].len())..]
                {
                    let Found::Files(files) = found else { continue };
                    imported_so_far.extend(files.iter().cloned().map(|(path, file)| {
                        (
                            Claimed {
                                path,
                                file,
                                ..importer.clone()
                            },
                            at,
                        )
                    }));
                }
            }
            if fresh == imported_so_far.len() {
                break;
            }
            // Each round names every file so far, so that none is forgotten as unused.
            let reader = search.reader;
            let stated = self
                .imports
                .all(&imported_so_far, |imported, _| paths(imported, reader));
            for ((_, at), paths) in imported_so_far.iter().zip(stated).skip(fresh) {
                search.add(&mut named[*at], &paths.referred, true)?;
            }
        }
        Ok(())
    }
}

struct Search<'a> {
    snapshot: &'a Snapshot,
    reader: &'a Reader,
    parsed: &'a Memo<Option<File>, Gitignore>,
    /// Each folder's ignore file, once it was needed.
    ignores: FxHashMap<String, Arc<Gitignore>>,
}

impl Search<'_> {
    /// `is_file` leaves out what a folder at the path holds.
    fn add(&mut self, named: &mut Named, paths: &[String], is_file: bool) -> Result<(), ReadError> {
        let mut known: FxHashSet<String> = named.iter().map(|(path, _)| path.clone()).collect();
        for path in paths.iter().filter(|path| known.insert((*path).clone())) {
            named.push((path.clone(), self.look_up(path, is_file)?));
        }
        Ok(())
    }

    fn look_up(&mut self, path: &str, is_file: bool) -> Result<Found, ReadError> {
        if let Some((path, file)) = self.snapshot.files.get_key_value(path) {
            return Ok(Found::Files(vec![(path.clone(), file.clone())]));
        }
        let mut files = self.snapshot.at(path)?;
        files.retain(|(found, _)| !is_file || **found == *path);
        // What git ignores in a work tree is in no commit.
        let is_on_disk = files
            .iter()
            .any(|(_, file)| matches!(file.content, Content::Disk(_)));
        Ok(match files.is_empty() {
            true if is_file => Found::Missing,
            is_missing if (is_missing || is_on_disk) && self.is_ignored(path)? => Found::Ignored,
            true => Found::Missing,
            false => Found::Files(files),
        })
    }

    fn is_ignored(&mut self, path: &str) -> Result<bool, ReadError> {
        let mut ignores = Vec::new();
        let ends = path.match_indices('/').map(|(slash, _)| slash + 1);
        for folder in [0].into_iter().chain(ends).map(|end| &path[..end]) {
            if !self.ignores.contains_key(folder) {
                let found = self.snapshot.at(&format!("{folder}.gitignore"))?;
                let file = found.into_iter().next().map(|(_, file)| file);
                let ignore = self.parsed.kept(file, |file| match file {
                    Some(file) => ignore_file(&self.reader.text(file).0),
                    None => Gitignore::empty(),
                });
                self.ignores.insert(folder.to_owned(), ignore);
            }
            ignores.push((folder, self.ignores[folder].clone()));
        }
        Ok(is_ignored(&ignores, path))
    }
}

pub fn ignore_file(text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new("");
    // Git skips a line that it can't parse, too.
    text.lines()
        .for_each(|line| drop(builder.add_line(None, line)));
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// `ignores` are each ignore file with its folder, outer ones first.
pub fn is_ignored(ignores: &[(&str, Arc<Gitignore>)], path: &str) -> bool {
    let deepest_first = ignores
        .iter()
        .rev()
        .filter(|(folder, _)| path.starts_with(folder));
    let mut verdicts = deepest_first
        .map(|(folder, ignore)| ignore.matched_path_or_any_parents(&path[folder.len()..], false));
    verdicts
        .find(|verdict| !verdict.is_none())
        .is_some_and(|verdict| verdict.is_ignore())
}

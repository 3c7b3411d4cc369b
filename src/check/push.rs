//! What a push brings to a server: each ref against what the server already has of it.

use super::{
    config_file::Options,
    engine::Engine,
    gate::{new_in, step_between},
    verdict::Verdict,
    view::Viewer,
};
use crate::{
    error::{Error, Result},
    snapshot::{self, Oid, Repository},
};
use rustc_hash::FxHashSet;
use std::path::Path;

/// A ref that is created or moved to a commit.
struct Update<'a> {
    name: &'a str,
    old: Option<Oid>,
    new: Oid,
}

/// `lines` are what git gives `pre-receive`. A ref that brings nothing to judge has no verdict.
pub fn what_is_pushed<'a>(
    folder: &Path,
    options: &Options,
    lines: &'a str,
) -> Result<Vec<(&'a str, Verdict)>> {
    // Whoever may push may also push `refs/replace`, which would show us a harmless commit.
    snapshot::ignore_replacements();
    let repository = &Repository::open(folder)?;
    let updates = updates(repository, lines)?;
    let default = repository
        .output(&["symbolic-ref", "-q", "HEAD"])
        .unwrap_or_default();
    let default = String::from_utf8_lossy(&default);
    // A push passes or fails whole, so the other refs may lean on what it makes of the default branch.
    let pushed = updates.iter().find(|update| update.name == default.trim());
    let default_tip = pushed
        .map(|update| update.new)
        .or_else(|| repository.commit_id("HEAD").ok());

    let (mut viewer, engine) = (Viewer::new(repository, options)?, Engine::default());
    let (mut verdicts, mut seen) = (Vec::new(), FxHashSet::default());
    for update in &updates {
        let beside = default_tip.filter(|_| update.name != default.trim());
        let mut judge = || match known_commits(repository, update, beside)? {
            Some(parents) if seen.insert((update.new, parents.clone())) => {
                judged(&engine, &mut viewer, update.new, &parents)
            }
            _ => Ok(None),
        };
        let verdict = judge().map_err(|error| Error {
            message: format!("{}: {error}", update.name),
            ..error
        })?;
        verdicts.extend(verdict.map(|verdict| (update.name, verdict)));
    }
    Ok(verdicts)
}

fn judged(
    engine: &Engine,
    viewer: &mut Viewer,
    commit: Oid,
    parents: &[Oid],
) -> Result<Option<Verdict>> {
    let repository = viewer.repository;
    let mut view = |id: Oid| Ok::<_, Error>(viewer.view(repository.revision(&id.to_string())?)?);
    let parents = parents
        .iter()
        .map(|id| Ok((Some(*id), view(*id)?)))
        .collect::<Result<Vec<_>>>()?;
    let child = view(commit)?;
    if !parents.is_empty() && parents.iter().all(|(_, parent)| parent.is_same(&child)) {
        return Ok(None);
    }
    step_between(engine, viewer, child, parents, new_in).map(Some)
}

/// A deleted ref, and a tag of a file or a tree, leave nothing to check out.
fn updates<'a>(repository: &Repository, lines: &'a str) -> Result<Vec<Update<'a>>> {
    let mut all = Vec::new();
    for (number, line) in (1..)
        .zip(lines.lines())
        .filter(|(_, line)| !line.trim().is_empty())
    {
        let refuse = |why: String| {
            Error::new(format!("standard input, line {number}: {why}")).help(
                "`--pushed` reads `OLD NEW REF` lines, as git gives them to the pre-receive hook",
            )
        };
        let [old, new, name] = line.split_ascii_whitespace().collect::<Vec<_>>()[..] else {
            return Err(refuse(format!("`{line}` is not three words")));
        };
        let commit = |id: &str| match repository.commit_id(id) {
            _ if id.bytes().all(|digit| digit == b'0') => Ok(None),
            Ok(commit) => Ok(Some(commit)),
            Err(_) => match repository.output(&[
                "rev-parse",
                "-q",
                "--verify",
                "--end-of-options",
                &format!("{id}^{{}}^{{object}}"),
            ]) {
                Ok(_) => Ok(None),
                Err(_) => Err(refuse(format!(
                    "{name} names `{id}`, which is no object here"
                ))),
            },
        };
        if let Some(new) = commit(new)? {
            all.push(Update {
                name,
                old: commit(old)?,
                new,
            });
        }
    }
    Ok(all)
}

/// The commits on the server that a ref is held against; `None` if the new commit is one of them.
/// What a branch takes from the default branch, by merge or rebase, is not its own.
fn known_commits(
    repository: &Repository,
    update: &Update,
    default_tip: Option<Oid>,
) -> Result<Option<Vec<Oid>>> {
    let mut known = Vec::from_iter(update.old);
    match (update.old, default_tip) {
        (Some(_), None) => {}
        (Some(_), Some(tip)) => known.extend(
            repository
                .merge_bases_of(update.new, tip)?
                .iter()
                .map(|base| base.id),
        ),
        (None, _) => known = repository.branching_points(update.new, default_tip)?,
    }
    if known.contains(&update.new) {
        return Ok(None);
    }
    repository.latest_of(known).map(Some)
}

//! What differs between two trees. Equal subtrees are never read.

use super::{
    error::{MAX_FOLDER_DEPTH, ReadError},
    file::path_text,
    objects::Objects,
    tree::{Entry, Item, Kind},
};
use git2::Oid;
use std::{cmp::Ordering, sync::Arc};

/// Fewer are not worth waking a thread for.
const FOLDERS_PER_JOB: usize = 64;

/// A path that is no folder, with what now stands there.
pub(super) type Change = (Vec<u8>, Option<Item>);

/// Says whether a change is of interest, from its path and the kind that now stands there.
pub(super) type Keep<'a> = dyn Fn(&str, Option<Kind>) -> bool + Sync + 'a;

struct Folder {
    /// Empty, or ends in `/`.
    path: Vec<u8>,
    old: Option<Oid>,
    new: Option<Oid>,
}

#[derive(Default)]
struct Found {
    changes: Vec<Change>,
    folders: Vec<Folder>,
}

/// Level by level, so that the many folders of a large tree are read on several cores.
pub(super) fn between(
    objects: &Objects,
    old: Option<Oid>,
    new: Option<Oid>,
    keep: &Keep,
) -> Result<Vec<Change>, ReadError> {
    let path = Vec::new();
    let mut level = Vec::from_iter((old != new).then_some(Folder { path, old, new }));
    let mut changes = Vec::new();
    while let Some(first) = level.first() {
        check_depth(&first.path)?;
        let jobs: Vec<&[Folder]> = level.chunks(FOLDERS_PER_JOB).collect();
        let results = crate::parallel::map(&jobs, |folders| {
            let mut found = Found::default();
            for folder in *folders {
                compare(objects, folder, keep, &mut found)?;
            }
            Ok::<_, ReadError>(found)
        });
        level.clear();
        for found in results {
            let found = found?;
            changes.extend(found.changes);
            level.extend(found.folders);
        }
    }
    Ok(changes)
}

pub(super) fn check_depth(path: &[u8]) -> Result<(), ReadError> {
    let slashes = || memchr::memchr_iter(b'/', path);
    if slashes().count() <= MAX_FOLDER_DEPTH {
        return Ok(());
    }
    // The first few names are enough to find it by.
    let start = &path[..slashes().nth(2).unwrap_or(path.len())];
    Err(ReadError::TooDeep(path_text(start).into_owned()))
}

fn compare(
    objects: &Objects,
    folder: &Folder,
    keep: &Keep,
    found: &mut Found,
) -> Result<(), ReadError> {
    let read = |id: Option<Oid>| id.map_or_else(|| Ok(Arc::default()), |id| objects.tree(id));
    let (old, new) = (read(folder.old)?, read(folder.new)?);
    let (mut old, mut new) = (old.entries().peekable(), new.entries().peekable());
    let mut path = folder.path.clone();
    loop {
        let order = match (old.peek(), new.peek()) {
            (Some(before), Some(after)) if before == after => {
                old.next();
                new.next();
                continue;
            }
            (Some(before), Some(after)) => before.order(after),
            (Some(_), None) => Ordering::Less,
            (None, _) => Ordering::Greater,
        };
        let before = old.next_if(|_| order.is_le());
        let after = new.next_if(|_| order.is_ge());
        let Some(entry) = after.or(before) else {
            return Ok(());
        };
        path.truncate(folder.path.len());
        path.extend_from_slice(entry.name);
        if entry.kind == Kind::Folder {
            let id = |entry: Entry| entry.item().id;
            found.folders.push(Folder {
                path: [&path[..], b"/"].concat(),
                old: before.map(id),
                new: after.map(id),
            });
        } else if keep(&path_text(&path), after.map(|entry| entry.kind)) {
            let item = after.map(|entry| entry.item());
            found.changes.push((path.clone(), item));
        }
    }
}

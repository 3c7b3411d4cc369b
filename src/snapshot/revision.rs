//! A commit's tree, or the index seen as HEAD's tree plus what is staged.

use super::{
    File, IS_SUBMODULE, LEADS_NOWHERE, LEAVES_REPOSITORY, Oid, ReadError, Store, Watch, join,
    objects::{Item, Kind, Objects, Tree},
    path_text,
};
use std::{cmp::Ordering, collections::BTreeMap, sync::Arc};

const MAX_LINK_HOPS: usize = 16;
const MAX_FOLDER_DEPTH: usize = 512;

#[derive(Clone)]
pub struct Revision {
    pub(super) objects: Arc<Objects>,
    /// `None` before the first commit.
    pub(super) tree: Option<Oid>,
    /// `None` for a deleted path.
    pub(super) staged: BTreeMap<String, Option<Item>>,
}

/// Takes each changed path with what now stands there.
pub(super) type Visit<'a> = dyn FnMut(&str, Option<Item>) + 'a;

impl Revision {
    pub fn store(&self) -> Store {
        Store(Some(self.objects.clone()))
    }

    /// The commit under the index.
    pub fn unstaged(&self) -> Self {
        Self {
            staged: BTreeMap::new(),
            objects: self.objects.clone(),
            tree: self.tree,
        }
    }

    pub fn staged_paths(&self) -> impl Iterator<Item = &str> {
        self.staged.keys().map(String::as_str)
    }

    /// Each wanted path at which this commit differs from `earlier`, with its file if it still has one.
    pub fn changed_since(
        &self,
        earlier: &Self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<(String, Option<File>)>, ReadError> {
        let mut changed = Vec::new();
        self.compare(
            earlier.tree,
            self.tree,
            &mut String::new(),
            0,
            &mut |path, item| {
                let file = item
                    .filter(|item| item.kind == Kind::File)
                    .map(|item| File::blob(item.id));
                changed.extend(is_wanted(path).then(|| (path.to_owned(), file)));
            },
        )?;
        Ok(changed)
    }

    /// What stands at `path`, without following links.
    fn item(&self, path: &str) -> Result<Option<Item>, ReadError> {
        if let Some(Some(staged)) = self.staged.get(path) {
            return Ok(Some(*staged));
        }
        let mut item = self.tree.map(|id| Item {
            kind: Kind::Folder,
            id,
        });
        for name in path.split('/').filter(|name| !name.is_empty()) {
            let Some(Item {
                kind: Kind::Folder,
                id,
            }) = item
            else {
                return Ok(None);
            };
            item = self
                .objects
                .tree(id)?
                .entries()
                .find(|entry| path_text(entry.name) == name)
                .and_then(|entry| entry.item());
        }
        Ok(item.filter(|item| item.kind == Kind::Folder || !self.staged.contains_key(path)))
    }

    /// The file at `path`, through any links.
    pub fn file(&self, path: &str) -> Result<Option<File>, ReadError> {
        if self.item(path)?.is_none() {
            return Ok(None);
        }
        Ok(match self.follow(path)? {
            Ok(real) => self
                .item(&real)?
                .filter(|item| item.kind == Kind::File)
                .map(|item| File::blob(item.id)),
            Err(why) => Some(File::unreachable(why)),
        })
    }

    /// `path` with every link along it followed, or why that is impossible.
    fn follow(&self, path: &str) -> Result<Result<String, &'static str>, ReadError> {
        let mut path = path.to_owned();
        'hops: for _ in 0..MAX_LINK_HOPS {
            for end in path
                .match_indices('/')
                .map(|(at, _)| at)
                .chain([path.len()])
            {
                match self.item(&path[..end])? {
                    Some(Item {
                        kind: Kind::Submodule,
                        ..
                    }) => return Ok(Err(IS_SUBMODULE)),
                    Some(Item {
                        kind: Kind::Link,
                        id,
                    }) => {
                        let target = self.objects.read(id, Some(1 << 20))?;
                        let folder = path[..end]
                            .rsplit_once('/')
                            .map_or("", |(folder, _)| folder);
                        match join(folder, &format!("{}{}", path_text(&target), &path[end..])) {
                            Some(next) => path = next,
                            None => return Ok(Err(LEAVES_REPOSITORY)),
                        }
                        continue 'hops;
                    }
                    _ => {}
                }
            }
            return Ok(Ok(path));
        }
        Ok(Err(LEADS_NOWHERE))
    }

    /// Everything but folders below `folder`, by the rest of its path.
    fn below(&self, folder: &str) -> Result<BTreeMap<String, Item>, ReadError> {
        let mut found = BTreeMap::new();
        let mut note = |path: &str, item: Option<Item>| match item {
            Some(item) => drop(found.insert(path.to_owned(), item)),
            None => drop(found.remove(path)),
        };
        let tree = self
            .item(folder)?
            .filter(|item| item.kind == Kind::Folder)
            .map(|item| item.id);
        self.compare(None, tree, &mut String::new(), 0, &mut note)?;
        for (path, item) in &self.staged {
            if let Some(rest) = path
                .strip_prefix(folder)
                .and_then(|rest| rest.strip_prefix('/'))
            {
                note(rest, *item);
            }
        }
        Ok(found)
    }

    /// The watched files that a harness finds at `shown`, which is the link or submodule at `link`.
    pub(super) fn expand(
        &self,
        shown: &str,
        link: &str,
        watch: &dyn Watch,
        hops: usize,
    ) -> Result<Vec<(Arc<str>, File)>, ReadError> {
        let unreachable = |why| Ok(vec![(shown.into(), File::unreachable(why))]);
        let real = match self.follow(link)? {
            // A link to its own ancestor would never end.
            Ok(real) if hops == 0 || real.is_empty() || link.starts_with(&format!("{real}/")) => {
                return Ok(Vec::new());
            }
            Ok(real) => real,
            Err(why) => return unreachable(why),
        };
        if let Some(Item {
            kind: Kind::File,
            id,
        }) = self.item(&real)?
        {
            return Ok(Vec::from_iter(watch.wants(shown).then(|| {
                (
                    shown.into(),
                    File {
                        is_link: true,
                        real_path: Some(real.as_str().into()),
                        ..File::blob(id)
                    },
                )
            })));
        }
        let inside = self.below(&real)?;
        if inside.is_empty() {
            return unreachable(LEADS_NOWHERE);
        }
        let mut files = Vec::new();
        for (rest, item) in inside {
            let path = format!("{shown}/{rest}");
            match item.kind {
                Kind::File if watch.wants(&path) => {
                    let file = File {
                        real_path: Some(format!("{real}/{rest}").into()),
                        ..File::blob(item.id)
                    };
                    files.push((path.into(), file));
                }
                Kind::Link | Kind::Submodule if watch.routes(&path) => {
                    files.extend(self.expand(&path, &format!("{real}/{rest}"), watch, hops - 1)?);
                }
                _ => {}
            }
        }
        Ok(files)
    }

    /// Whether a watched link is staged, or stands at the root or in a watched folder there.
    /// This reads a few trees however large the repository is.
    pub fn has_links_near_root(&self, watch: &dyn Watch) -> Result<bool, ReadError> {
        let is_route = |path: &str, kind: Kind| {
            matches!(kind, Kind::Link | Kind::Submodule) && watch.routes(path)
        };
        if self
            .staged
            .iter()
            .any(|(path, item)| item.is_some_and(|item| is_route(path, item.kind)))
        {
            return Ok(true);
        }
        let mut folders = Vec::from_iter(self.tree.map(|id| (String::new(), id)));
        while let Some((prefix, id)) = folders.pop() {
            for entry in self
                .objects
                .tree(id)?
                .entries()
                .filter(|entry| entry.kind() != Some(Kind::File))
            {
                let path = format!("{prefix}{}", path_text(entry.name));
                match entry.item().filter(|_| watch.routes(&path)) {
                    Some(Item {
                        kind: Kind::Folder,
                        id,
                    }) => folders.push((path + "/", id)),
                    Some(Item {
                        kind: Kind::Link, ..
                    }) => return Ok(true),
                    _ => {}
                }
            }
        }
        Ok(false)
    }

    /// Visits what differs between two trees, skipping equal subtrees.
    pub(super) fn compare(
        &self,
        old: Option<Oid>,
        new: Option<Oid>,
        path: &mut String,
        depth: usize,
        visit: &mut Visit,
    ) -> Result<(), ReadError> {
        if old == new {
            return Ok(());
        }
        if depth > MAX_FOLDER_DEPTH {
            return Err(ReadError::Failed(format!(
                "folders are nested past the limit of {MAX_FOLDER_DEPTH} levels"
            )));
        }
        let read = |id: Option<Oid>| id.map_or(Ok(Tree::default()), |id| self.objects.tree(id));
        let (old, new) = (read(old)?, read(new)?);
        let (mut old, mut new) = (old.entries().peekable(), new.entries().peekable());
        loop {
            let order = match (old.peek(), new.peek()) {
                (None, None) => return Ok(()),
                (Some(before), Some(after)) if before == after => {
                    old.next();
                    new.next();
                    continue;
                }
                (Some(before), Some(after)) => before.order(after),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
            };
            let (before, after) = (
                old.next_if(|_| order.is_le()),
                new.next_if(|_| order.is_ge()),
            );
            let Some(entry) = after.or(before) else {
                return Ok(());
            };
            let length = path.len();
            path.push_str(&path_text(entry.name));
            let (before, after) = (
                before.and_then(|entry| entry.item()),
                after.and_then(|entry| entry.item()),
            );
            if entry.kind() == Some(Kind::Folder) {
                path.push('/');
                self.compare(
                    before.map(|item| item.id),
                    after.map(|item| item.id),
                    path,
                    depth + 1,
                    visit,
                )?;
            } else {
                visit(path, after);
            }
            path.truncate(length);
        }
    }
}

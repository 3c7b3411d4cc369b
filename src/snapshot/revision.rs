//! A commit's tree, or the index seen as HEAD's tree plus what is staged.

use super::{
    changes,
    error::ReadError,
    file::{File, path_text},
    links::{Follower, IS_SUBMODULE, Layout, Names, Node, child},
    objects::Objects,
    store::Store,
    tree::{Item, Kind},
};
use git2::Oid;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

#[derive(Clone)]
pub struct Revision {
    pub(super) objects: Arc<Objects>,
    /// `None` before the first commit.
    pub(super) tree: Option<Oid>,
    /// What the index adds to the tree, or changes in it.
    pub(super) staged: BTreeMap<Vec<u8>, Item>,
    pub(super) deleted: BTreeSet<Vec<u8>>,
}

impl Revision {
    pub(super) fn of_tree(objects: Arc<Objects>, tree: Option<Oid>) -> Self {
        Self {
            objects,
            tree,
            staged: BTreeMap::new(),
            deleted: BTreeSet::new(),
        }
    }

    pub fn store(&self) -> Store {
        Store(Some(self.objects.clone()))
    }

    /// The commit under the index.
    pub fn unstaged(&self) -> Self {
        Self::of_tree(self.objects.clone(), self.tree)
    }

    /// Each wanted path at which this commit differs from `earlier`, with its file if it still has one.
    pub fn changed_since(
        &self,
        earlier: &Self,
        is_wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<Vec<(String, Option<File>)>, ReadError> {
        let keep = |path: &str, _| is_wanted(path);
        let mut changed = changes::between(&self.objects, earlier.tree, self.tree, &keep)?;
        changed.sort_by(|(one, _), (other, _)| one.cmp(other));
        let as_file = |item: Item| (item.kind == Kind::File).then(|| File::blob(item.id));
        let changed = changed
            .iter()
            .map(|(path, item)| (path_text(path).into_owned(), item.and_then(as_file)));
        Ok(changed.collect())
    }

    /// The file at `path`, through any links.
    pub fn file(&self, path: &str) -> Result<Option<File>, ReadError> {
        Follower::new(self).file(path.as_bytes())
    }

    fn committed(&self, path: &[u8]) -> Result<Option<Item>, ReadError> {
        let kind = Kind::Folder;
        let mut item = self.tree.map(|id| Item { kind, id });
        let names = path.split(|byte| *byte == b'/');
        for name in names.filter(|name| !name.is_empty()) {
            item = match item {
                Some(folder) if folder.kind == kind => self.objects.tree(folder.id)?.find(name),
                _ => return Ok(None),
            };
        }
        Ok(item)
    }

    /// Whether the index keeps a committed item. A folder goes with its last file.
    fn keeps(&self, path: &[u8], item: Item) -> Result<bool, ReadError> {
        if item.kind != Kind::Folder {
            return Ok(!self.deleted.contains(path));
        }
        let prefix = child(path, b"");
        let next_deleted = self.deleted.range(prefix.clone()..).next();
        if !next_deleted.is_some_and(|path| path.starts_with(&prefix)) {
            return Ok(true);
        }
        for entry in self.objects.tree(item.id)?.entries() {
            if self.keeps(&child(path, entry.name), entry.item())? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn item(&self, path: &[u8]) -> Result<Option<Item>, ReadError> {
        if let Some(staged) = self.staged.get(path) {
            return Ok(Some(*staged));
        }
        match self.committed(path)? {
            Some(item) if self.keeps(path, item)? => Ok(Some(item)),
            _ => Ok(None),
        }
    }
}

/// The name in `folder` of each of the paths below it, with repeats.
pub(super) fn names_below<'a, T>(
    paths: &'a BTreeMap<Vec<u8>, T>,
    folder: &[u8],
) -> impl Iterator<Item = &'a [u8]> + use<'a, T> {
    let prefix = child(folder, b"");
    let from_here = paths.range(prefix.clone()..);
    from_here
        .map_while(move |(path, _)| path.strip_prefix(&prefix[..]))
        .filter_map(|rest| rest.split(|byte| *byte == b'/').next())
}

impl Layout for Revision {
    fn node(&self, path: &[u8]) -> Result<Node, ReadError> {
        if names_below(&self.staged, path).next().is_some() {
            return Ok(Node::Folder);
        }
        Ok(self.item(path)?.map_or(Node::Absent, Node::from))
    }

    fn target(&self, link: &[u8]) -> Result<Vec<u8>, ReadError> {
        match self.item(link)? {
            Some(item) => self.store().link_target(&File::blob(item.id)),
            None => Ok(Vec::new()),
        }
    }

    fn names(&self, folder: &[u8]) -> Result<Names, ReadError> {
        let committed = match self.committed(folder)? {
            Some(item) if item.kind == Kind::Folder => self.objects.tree(item.id)?,
            _ => Arc::default(),
        };
        let mut names: BTreeSet<&[u8]> = names_below(&self.staged, folder).collect();
        names.extend(committed.entries().map(|entry| entry.name));
        Ok(Ok(names.into_iter().map(Vec::from).collect()))
    }
}

impl From<Item> for Node {
    fn from(item: Item) -> Self {
        match item.kind {
            Kind::File => Self::File(File::blob(item.id)),
            Kind::Link => Self::Link,
            Kind::Folder => Self::Folder,
            Kind::Submodule => Self::Unreachable(IS_SUBMODULE),
        }
    }
}

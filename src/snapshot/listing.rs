//! The watched files of a revision, kept up to date from one revision to the next.

use super::{
    File, MAX_NESTED_LINKS, Oid, ReadError, Revision, Snapshot, Watch,
    objects::{Item, Kind},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// Cheap to clone; the default is that of an empty tree.
#[derive(Clone, Default)]
pub struct Listing {
    tree: Option<Oid>,
    files: Arc<BTreeMap<Arc<str>, File>>,
    /// Links and submodules through which a harness could reach files.
    routes: Arc<BTreeSet<Arc<str>>>,
    reached: Arc<Vec<(Arc<str>, File)>>,
}

impl Listing {
    /// The listing of `revision`, at the cost of what differs from this one.
    /// `self` must be that of a commit, made with the same `watch`.
    pub fn advance(&self, revision: &Revision, watch: &dyn Watch) -> Result<Self, ReadError> {
        let mut next = Self {
            tree: revision.tree,
            ..self.clone()
        };
        let mut note = |path: &str, item: Option<Item>| {
            if next.routes.contains(path) {
                Arc::make_mut(&mut next.routes).remove(path);
            }
            match item {
                Some(Item {
                    kind: Kind::File,
                    id,
                }) if watch.wants(path) => {
                    Arc::make_mut(&mut next.files).insert(path.into(), File::blob(id));
                    return;
                }
                Some(Item {
                    kind: Kind::File, ..
                }) => return,
                Some(_) if watch.routes(path) => {
                    Arc::make_mut(&mut next.routes).insert(path.into());
                }
                _ => {}
            }
            if next.files.contains_key(path) {
                Arc::make_mut(&mut next.files).remove(path);
            }
        };
        revision.compare(self.tree, revision.tree, &mut String::new(), 0, &mut note)?;
        revision
            .staged
            .iter()
            .for_each(|(path, item)| note(path, *item));
        let reached = next
            .routes
            .iter()
            .map(|route| revision.expand(route, route, watch, MAX_NESTED_LINKS));
        next.reached = Arc::new(reached.collect::<Result<Vec<_>, _>>()?.concat());
        Ok(next)
    }

    pub fn snapshot(&self, revision: &Revision) -> Snapshot {
        let mut files = self.files.clone();
        if !self.reached.is_empty() {
            Arc::make_mut(&mut files).extend(self.reached.iter().cloned());
        }
        Snapshot {
            files,
            store: revision.store(),
            root: None,
        }
    }
}

//! The watched files of a revision, kept up to date from one revision to the next.

use super::{
    changes,
    error::ReadError,
    file::{File, Watch, path_text},
    filters::{self, ATTRIBUTES_FILE},
    links::{Files, Follower},
    revision::Revision,
    tree::{Item, Kind},
    watched::{Snapshot, Whole},
};
use git2::Oid;
use std::{collections::BTreeMap, sync::Arc};
use tracing::debug;

/// Cheap to clone; the default is that of an empty tree.
#[derive(Clone, Default)]
pub struct Listing {
    tree: Option<Oid>,
    /// Those that no link leads to.
    direct: Arc<Files>,
    /// Links and submodules through which a harness could reach files, each with its path as git has it.
    routes: Arc<BTreeMap<String, Vec<u8>>>,
    /// The direct files and those behind the routes, with the filtered ones marked.
    files: Arc<Files>,
}

impl Listing {
    /// The listing of `revision`, at the cost of what differs from this one.
    /// `self` must be that of a commit, made with the same `watch`.
    pub fn advance(&self, revision: &Revision, watch: &dyn Watch) -> Result<Self, ReadError> {
        let mut next = Self {
            tree: revision.tree,
            ..self.clone()
        };
        if self.tree == revision.tree && revision.staged.is_empty() && revision.deleted.is_empty() {
            return Ok(next);
        }
        let keep = |path: &str, kind| self.is_touched_by(path, kind, watch);
        let committed = changes::between(&revision.objects, self.tree, revision.tree, &keep)?;
        let mut is_touched = !committed.is_empty();
        for (path, item) in committed {
            next.note(&path, item, watch);
        }
        let staged = revision
            .staged
            .iter()
            .map(|(path, item)| (path, Some(*item)));
        let deleted = revision.deleted.iter().map(|path| (path, None));
        for (path, item) in staged.chain(deleted) {
            changes::check_depth(path)?;
            if next.is_touched_by(&path_text(path), item.map(|item| item.kind), watch) {
                next.note(path, item, watch);
                is_touched = true;
            }
        }
        // Any change at all may lie behind a link.
        if !is_touched && next.routes.is_empty() {
            return Ok(next);
        }
        next.files = next.direct.clone();
        let mut follower = Follower::new(revision);
        for route in next.routes.values() {
            follower.add(route, watch, Arc::make_mut(&mut next.files))?;
        }
        filters::mark(&mut next.files, revision, &revision.store(), watch)?;
        debug!(tree = ?revision.tree, staged = revision.staged.len(), files = next.files.len(), "listed");
        Ok(next)
    }

    /// Whether it matters that `kind`, or nothing, now stands at `path`.
    fn is_touched_by(&self, path: &str, kind: Option<Kind>, watch: &dyn Watch) -> bool {
        let is_route = match kind {
            Some(Kind::Link | Kind::Submodule) => watch.routes(path),
            _ => self.routes.contains_key(path),
        };
        is_route || watch.wants(path) || path.ends_with(ATTRIBUTES_FILE)
    }

    fn note(&mut self, path: &[u8], item: Option<Item>, watch: &dyn Watch) {
        let shown = path_text(path);
        if self.routes.contains_key(&*shown) {
            Arc::make_mut(&mut self.routes).remove(&*shown);
        }
        if self.direct.contains_key(&*shown) {
            Arc::make_mut(&mut self.direct).remove(&*shown);
        }
        match item {
            Some(item) if item.kind != Kind::File => {
                Arc::make_mut(&mut self.routes).insert(shown.into_owned(), path.to_vec());
            }
            Some(item) if watch.wants(&shown) => {
                Arc::make_mut(&mut self.direct).insert(shown.into(), File::blob(item.id));
            }
            _ => {}
        }
    }

    pub fn snapshot(&self, revision: &Revision) -> Snapshot {
        Snapshot {
            files: self.files.clone(),
            store: revision.store(),
            whole: Whole::Revision(Arc::new(revision.clone())),
            overlay: Arc::default(),
        }
    }
}

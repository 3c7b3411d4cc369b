//! Follows symbolic links as a file system does, in the same way for work trees and commits.

use super::{
    error::ReadError,
    file::{File, Watch, path_text},
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{
    collections::{BTreeMap, VecDeque},
    rc::Rc,
    sync::Arc,
};
use tracing::debug;

/// Linux follows no more in one path.
const MAX_NESTED_LINKS: usize = 40;
/// Folders of links to folders of links multiply the paths at each level.
const MAX_WAYS_TO_FOLDER: usize = 16;

const TOO_MANY_LINKS: &str = "it leads through symbolic links nested past the limit of 40";
const TOO_MANY_WAYS: &str =
    "its symbolic links lead to one folder by more paths than the limit of 16";
const LEAVES_REPOSITORY: &str = "it is a symbolic link that leaves the repository";
const LEADS_NOWHERE: &str = "it is a symbolic link that leads to no file in the repository";
pub(super) const IS_SUBMODULE: &str = "it is a submodule, whose files belong to another repository";

pub(super) type Files = BTreeMap<Arc<str>, File>;

/// The names in a folder, or why they can't be listed.
pub(super) type Names = Result<Vec<Vec<u8>>, &'static str>;

#[derive(Clone)]
pub(super) enum Node {
    Absent,
    File(File),
    Link,
    Folder,
    Unreachable(&'static str),
}

/// A work tree or a revision. Paths start at the root, and lead through no link.
pub(super) trait Layout {
    fn node(&self, path: &[u8]) -> Result<Node, ReadError>;

    fn target(&self, link: &[u8]) -> Result<Vec<u8>, ReadError>;

    fn names(&self, folder: &[u8]) -> Result<Names, ReadError>;
}

pub(super) fn child(folder: &[u8], name: &[u8]) -> Vec<u8> {
    match folder {
        [] => name.to_vec(),
        _ => [folder, name].join(&b'/'),
    }
}

/// The folder and the name.
pub(super) fn split(path: &[u8]) -> (&[u8], &[u8]) {
    match memchr::memrchr(b'/', path) {
        Some(slash) => (&path[..slash], &path[slash + 1..]),
        None => (&[], path),
    }
}

fn is_inside(path: &[u8], folder: &[u8]) -> bool {
    let rest = path.strip_prefix(folder);
    folder.is_empty() || rest.is_some_and(|rest| rest.starts_with(b"/"))
}

/// Where a path leads. The node is never a link.
#[derive(Clone)]
struct End {
    real: Vec<u8>,
    node: Node,
}

/// Something still to be looked at.
struct Entry {
    /// The path that a harness opens.
    shown: String,
    real: Vec<u8>,
    /// The folder links on the way here.
    links: Rc<Vec<Vec<u8>>>,
    /// One of them leads back up, so that most files here are known by a shorter path.
    is_in_loop: bool,
}

pub(super) struct Follower<'a> {
    layout: &'a dyn Layout,
    ends: FxHashMap<Vec<u8>, End>,
}

impl<'a> Follower<'a> {
    pub fn new(layout: &'a dyn Layout) -> Self {
        Self {
            layout,
            ends: FxHashMap::default(),
        }
    }

    fn follow(&mut self, path: &[u8]) -> Result<End, ReadError> {
        if let Some(end) = self.ends.get(path) {
            return Ok(end.clone());
        }
        let end = self.follow_anew(path)?;
        self.ends.insert(path.to_vec(), end.clone());
        Ok(end)
    }

    /// Name by name, since `..` after a link means the folder above its target.
    fn follow_anew(&self, path: &[u8]) -> Result<End, ReadError> {
        let last_name_first = |path: &[u8]| -> Vec<Vec<u8>> {
            path.rsplit(|byte| *byte == b'/').map(Vec::from).collect()
        };
        let mut names = last_name_first(path);
        let (mut real, mut node, mut links) = (Vec::new(), Node::Folder, 0);
        while matches!(node, Node::Folder)
            && let Some(name) = names.pop()
        {
            match &name[..] {
                b"" | b"." => {}
                b".." if real.is_empty() => node = Node::Unreachable(LEAVES_REPOSITORY),
                b".." => real.truncate(split(&real).0.len()),
                _ => {
                    real = child(&real, &name);
                    node = self.layout.node(&real)?;
                }
            }
            if matches!(node, Node::Link) {
                let target = self.layout.target(&real)?;
                links += 1;
                node = match target.first() {
                    _ if links > MAX_NESTED_LINKS => Node::Absent,
                    None => Node::Absent,
                    Some(b'/') => Node::Unreachable(LEAVES_REPOSITORY),
                    Some(_) => Node::Folder,
                };
                real.truncate(split(&real).0.len());
                names.extend(last_name_first(&target));
            }
        }
        if matches!(node, Node::File(_)) && !names.is_empty() {
            node = Node::Absent;
        }
        Ok(End { real, node })
    }

    /// What a path with no link among its folders leads to, and whether it is a link itself.
    fn open(&mut self, path: &[u8]) -> Result<(End, bool), ReadError> {
        let node = self.layout.node(path)?;
        if !matches!(node, Node::Link) {
            let real = path.to_vec();
            return Ok((End { real, node }, false));
        }
        let mut end = self.follow(path)?;
        if matches!(end.node, Node::Absent) {
            end.node = Node::Unreachable(LEADS_NOWHERE);
        }
        Ok((end, true))
    }

    /// `path` with the links among its folders followed, or else the reason, if there is one to give.
    fn locate(&mut self, path: &[u8]) -> Result<Result<Vec<u8>, Option<File>>, ReadError> {
        let (folder, name) = split(path);
        let end = self.follow(folder)?;
        Ok(match end.node {
            Node::Folder => Ok(child(&end.real, name)),
            // Such a link is reported once, and not for each file that is sought behind it.
            Node::Unreachable(LEAVES_REPOSITORY) => Err(None),
            Node::Unreachable(why) => Err(Some(File::unreachable(why))),
            _ => Err(None),
        })
    }

    /// The file at `path`, if there is one.
    pub fn file(&mut self, path: &[u8]) -> Result<Option<File>, ReadError> {
        let place = match self.locate(path)? {
            Ok(place) => place,
            Err(reason) => return Ok(reason),
        };
        let (end, is_link) = self.open(&place)?;
        Ok(match end.node {
            Node::File(file) => Some(file.reached(&path_text(path), &end.real, is_link)),
            Node::Unreachable(why) => Some(File::unreachable(why)),
            _ => None,
        })
    }

    /// Adds the watched files that a harness finds at `path` or behind it.
    pub fn add(
        &mut self,
        path: &[u8],
        watch: &dyn Watch,
        files: &mut Files,
    ) -> Result<(), ReadError> {
        let top = path_text(path);
        let real = match self.locate(path)? {
            Ok(real) => real,
            Err(reason) => {
                files.extend(reason.map(|file| (top.into(), file)));
                return Ok(());
            }
        };
        let mut ways: FxHashMap<Vec<u8>, usize> = FxHashMap::default();
        let mut listed: FxHashSet<Vec<u8>> = FxHashSet::default();
        let mut pending = VecDeque::from([Entry {
            shown: top.to_string(),
            real,
            links: Rc::default(),
            is_in_loop: false,
        }]);
        while let Some(mut entry) = pending.pop_front() {
            let (end, is_link) = self.open(&entry.real)?;
            let shown = entry.shown.clone();
            let mut give_up = |path: &str, why| {
                debug!(path, why, "could not be followed");
                files.insert(path.into(), File::unreachable(why));
            };
            match end.node {
                Node::File(file) if watch.wants(&shown) => {
                    let is_first = listed.insert(end.real.clone());
                    if !entry.is_in_loop || is_first && !watch.knows(&path_text(&end.real)) {
                        let file = file.reached(&shown, &end.real, is_link);
                        files.insert(shown.into(), file);
                    }
                }
                Node::File(_) | Node::Absent | Node::Link => {}
                _ if is_link && !watch.routes(&shown) => {
                    debug!(path = shown, "skipped a link that can grant nothing");
                }
                Node::Unreachable(why) if watch.wants(&shown) || watch.routes(&shown) => {
                    give_up(&shown, why);
                }
                Node::Unreachable(why) => debug!(path = shown, why, "skipped: not watched"),
                Node::Folder if entry.links.contains(&entry.real) => {
                    debug!(path = shown, "skipped a link that leads back to itself");
                }
                Node::Folder if is_link && entry.links.len() == MAX_NESTED_LINKS => {
                    give_up(&top, TOO_MANY_LINKS);
                }
                Node::Folder => {
                    let count = ways.entry(end.real.clone()).or_default();
                    *count += 1;
                    if *count > MAX_WAYS_TO_FOLDER {
                        give_up(&top, TOO_MANY_WAYS);
                        continue;
                    }
                    if is_link {
                        debug!(path = shown, to = &*path_text(&end.real), "followed a link");
                        Rc::make_mut(&mut entry.links).push(entry.real.clone());
                        let leads_up = entry.links.iter().any(|link| is_inside(link, &end.real));
                        entry.is_in_loop |= leads_up;
                    }
                    match self.layout.names(&end.real)? {
                        Ok(names) => pending.extend(names.iter().map(|name| Entry {
                            shown: format!("{shown}/{}", path_text(name)),
                            real: child(&end.real, name),
                            links: entry.links.clone(),
                            is_in_loop: entry.is_in_loop,
                        })),
                        Err(why) if watch.routes(&shown) => give_up(&shown, why),
                        Err(why) => debug!(path = shown, why, "skipped: not watched"),
                    }
                }
            }
        }
        Ok(())
    }
}

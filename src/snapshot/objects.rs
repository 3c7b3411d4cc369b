//! Objects by id. libgit2 opens only the object folder, never the index or the refs, so the
//! repository's other formats don't matter; git itself is asked for whatever that misses.

use super::{Oid, ReadError, repository::git};
use git2::{ObjectFormat, Odb};
use rustc_hash::FxHashMap;
use std::{
    io::{BufRead, BufReader, Read, Write},
    path::PathBuf,
    process::{Child, ChildStdout, Stdio},
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

/// A walk reads each tree as a child and again as a parent, so recent ones are kept.
const TREE_CACHE_BYTES: usize = 8 << 20;

pub struct Objects {
    folder: PathBuf,
    work_dir: PathBuf,
    pub format: ObjectFormat,
    database: OnceLock<Option<Odb<'static>>>,
    fallback: Mutex<Fallback>,
    trees: Mutex<TreeCache>,
}

#[derive(Default)]
struct TreeCache {
    recent: FxHashMap<Oid, Arc<Vec<u8>>>,
    older: FxHashMap<Oid, Arc<Vec<u8>>>,
    recent_bytes: usize,
}

#[derive(Default)]
struct Fallback {
    process: Option<(Child, BufReader<ChildStdout>)>,
    /// A fetch has failed once, so the remote is not tried again.
    offline: bool,
}

impl Objects {
    pub fn new(folder: PathBuf, work_dir: PathBuf, format: ObjectFormat) -> Self {
        Self {
            folder,
            work_dir,
            format,
            database: OnceLock::new(),
            fallback: Mutex::default(),
            trees: Mutex::default(),
        }
    }

    fn database(&self) -> Option<&Odb<'static>> {
        let open = || {
            git2::opts::enable_caching(false);
            // Git does not hash what it reads either; zlib's checksum still catches a damaged object.
            git2::opts::strict_hash_verification(false);
            let database = Odb::new_ext(self.format).ok()?;
            database.add_disk_alternate(self.folder.to_str()?).ok()?;
            Some(database)
        };
        self.database.get_or_init(open).as_ref()
    }

    pub fn read(&self, id: Oid, limit: Option<usize>) -> Result<Vec<u8>, ReadError> {
        if let Some(database) = self.database() {
            if let Some(limit) = limit
                && database.read_header(id).is_ok_and(|(size, _)| size > limit)
            {
                return Err(ReadError::TooLarge { limit });
            }
            if let Ok(object) = database.read(id) {
                return Ok(object.data().to_vec());
            }
        }
        let mut fallback = self.fallback.lock().unwrap_or_else(PoisonError::into_inner);
        self.ask_git(&mut fallback, id, limit.unwrap_or(usize::MAX))
            .unwrap_or_else(|_| {
                fallback.stop();
                fallback.offline = true;
                Err(ReadError::Missing(id))
            })
    }

    fn ask_git(
        &self,
        fallback: &mut Fallback,
        id: Oid,
        limit: usize,
    ) -> std::io::Result<Result<Vec<u8>, ReadError>> {
        let broken = || std::io::Error::from(std::io::ErrorKind::BrokenPipe);
        if fallback.process.is_none() {
            let mut command = git(&self.work_dir, ["cat-file", "--batch"]);
            if fallback.offline {
                command.env("GIT_NO_LAZY_FETCH", "1");
            }
            let mut child = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()?;
            let replies = BufReader::new(child.stdout.take().ok_or_else(broken)?);
            fallback.process = Some((child, replies));
        }
        let (child, replies) = fallback.process.as_mut().ok_or_else(broken)?;
        child
            .stdin
            .as_mut()
            .ok_or_else(broken)?
            .write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        if replies.read_line(&mut header)? == 0 {
            return Err(broken());
        }
        let Some(size) = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse::<usize>().ok())
        else {
            return Ok(Err(ReadError::Missing(id)));
        };
        if size > limit {
            fallback.stop();
            return Ok(Err(ReadError::TooLarge { limit }));
        }
        let mut bytes = vec![0; size + 1];
        replies.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(Ok(bytes))
    }

    pub fn tree(&self, id: Oid) -> Result<Tree, ReadError> {
        let cache = || self.trees.lock().unwrap_or_else(PoisonError::into_inner);
        let known = {
            let cache = cache();
            cache
                .recent
                .get(&id)
                .or_else(|| cache.older.get(&id))
                .cloned()
        };
        let bytes = match known {
            Some(bytes) => bytes,
            None => {
                let bytes = Arc::new(self.read(id, None)?);
                let mut cache = cache();
                cache.recent_bytes += bytes.len() + 100;
                cache.recent.insert(id, bytes.clone());
                if cache.recent_bytes > TREE_CACHE_BYTES {
                    *cache = TreeCache {
                        older: std::mem::take(&mut cache.recent),
                        ..TreeCache::default()
                    };
                }
                bytes
            }
        };
        Ok(Tree {
            bytes,
            id_length: id.as_bytes().len(),
        })
    }
}

impl Fallback {
    fn stop(&mut self) {
        if let Some((mut child, _)) = self.process.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

impl Drop for Fallback {
    fn drop(&mut self) {
        self.stop();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Link,
    Folder,
    Submodule,
}

impl Kind {
    /// From a mode in octal; `None` for the mode of an absent file.
    pub fn of(mode: &[u8]) -> Option<Self> {
        match mode {
            b"000000" => None,
            b"120000" => Some(Self::Link),
            b"160000" => Some(Self::Submodule),
            b"40000" | b"040000" => Some(Self::Folder),
            _ => Some(Self::File),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    pub kind: Kind,
    pub id: Oid,
}

#[derive(Default)]
pub struct Tree {
    bytes: Arc<Vec<u8>>,
    id_length: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub struct TreeEntry<'a> {
    mode: &'a [u8],
    pub name: &'a [u8],
    id: &'a [u8],
}

impl Tree {
    pub fn entries(&self) -> impl Iterator<Item = TreeEntry<'_>> {
        let mut rest = self.bytes.as_slice();
        std::iter::from_fn(move || {
            let space = rest.iter().position(|byte| *byte == b' ')?;
            let end = space + memchr::memchr(0, &rest[space..])?;
            let entry = TreeEntry {
                mode: &rest[..space],
                name: &rest[space + 1..end],
                id: rest.get(end + 1..end + 1 + self.id_length)?,
            };
            rest = &rest[end + 1 + self.id_length..];
            Some(entry)
        })
    }
}

impl TreeEntry<'_> {
    pub fn kind(&self) -> Option<Kind> {
        Kind::of(self.mode)
    }

    pub fn item(&self) -> Option<Item> {
        Some(Item {
            kind: self.kind()?,
            id: Oid::from_bytes(self.id).ok()?,
        })
    }

    /// Git's order of entries, in which a folder's name ends in `/`.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        let slash = |entry: &Self| (entry.kind() == Some(Kind::Folder)).then_some(&b'/');
        self.name
            .iter()
            .chain(slash(self))
            .cmp(other.name.iter().chain(slash(other)))
    }
}

//! Objects by id. libgit2 opens only the object folder, never the index or the refs, so the
//! repository's other formats don't matter; git itself is asked for whatever that misses.

use super::{command::git, error::ReadError, tree::Tree};
use git2::{ObjectFormat, Odb, Oid};
use rustc_hash::FxHashMap;
use std::{
    io::{BufRead, BufReader, Read, Write},
    path::PathBuf,
    process::{Child, ChildStdout, Stdio},
    sync::{Arc, Mutex, PoisonError},
};
use tracing::debug;

/// A walk reads each tree as a child and again as a parent, so recent ones are kept.
const TREE_CACHE_BYTES: usize = 8 << 20;

pub struct Objects {
    folder: PathBuf,
    work_dir: PathBuf,
    pub format: ObjectFormat,
    /// Those that no thread is using. libgit2 locks a database for the whole of a read, so each reader has its own.
    databases: Mutex<Vec<Odb<'static>>>,
    fallback: Mutex<Fallback>,
    trees: Mutex<TreeCache>,
}

#[derive(Default)]
struct TreeCache {
    recent: FxHashMap<Oid, Arc<Tree>>,
    older: FxHashMap<Oid, Arc<Tree>>,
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
            databases: Mutex::default(),
            fallback: Mutex::default(),
            trees: Mutex::default(),
        }
    }

    fn open_database(&self) -> Option<Odb<'static>> {
        git2::opts::enable_caching(false);
        // Git does not hash what it reads either; zlib's checksum still catches a damaged object.
        git2::opts::strict_hash_verification(false);
        let database = Odb::new_ext(self.format).ok()?;
        database.add_disk_alternate(self.folder.to_str()?).ok()?;
        Some(database)
    }

    /// `None` if libgit2 can't read it.
    fn read_directly(&self, id: Oid, limit: Option<usize>) -> Option<Result<Vec<u8>, ReadError>> {
        let idle = || {
            self.databases
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let taken = idle().pop();
        let database = taken.or_else(|| self.open_database())?;
        let is_past = |limit: &usize| {
            database
                .read_header(id)
                .is_ok_and(|(size, _)| size > *limit)
        };
        let read = match limit.filter(is_past) {
            Some(limit) => Some(Err(ReadError::TooLarge { limit, content: id })),
            None => database
                .read(id)
                .ok()
                .map(|object| Ok(object.data().to_vec())),
        };
        idle().push(database);
        read
    }

    pub fn read(&self, id: Oid, limit: Option<usize>) -> Result<Vec<u8>, ReadError> {
        if let Some(read) = self.read_directly(id, limit) {
            return read;
        }
        debug!(%id, "asking git for an object that libgit2 could not read");
        let mut fallback = self.fallback.lock().unwrap_or_else(PoisonError::into_inner);
        self.ask_git(&mut fallback, id, limit.unwrap_or(usize::MAX))
            .unwrap_or_else(|error| {
                debug!(%id, %error, "git could not give the object");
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
            return Ok(Err(ReadError::TooLarge { limit, content: id }));
        }
        let mut bytes = vec![0; size + 1];
        replies.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(Ok(bytes))
    }

    pub fn tree(&self, id: Oid) -> Result<Arc<Tree>, ReadError> {
        let cache = || self.trees.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(id) {
            return Ok(known);
        }
        let hash = match self.format {
            ObjectFormat::Sha1 => gix_hash::Kind::Sha1,
            _ => gix_hash::Kind::Sha256,
        };
        let tree = Tree::parse(self.read(id, None)?, hash).ok_or(ReadError::MalformedTree(id))?;
        let tree = Arc::new(tree);
        cache().insert(id, tree.clone());
        Ok(tree)
    }
}

impl TreeCache {
    fn get(&self, id: Oid) -> Option<Arc<Tree>> {
        let known = self.recent.get(&id).or_else(|| self.older.get(&id));
        known.cloned()
    }

    fn insert(&mut self, id: Oid, tree: Arc<Tree>) {
        self.recent_bytes += tree.bytes_held();
        self.recent.insert(id, tree);
        if self.recent_bytes > TREE_CACHE_BYTES {
            self.older = std::mem::take(&mut self.recent);
            self.recent_bytes = 0;
        }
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

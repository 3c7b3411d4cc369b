//! The commit graph.

use super::{error::ReadError, file::File, repository::Repository};
use crate::error::{Error, Result};
use git2::Oid;
use jiff::Timestamp;
use std::io::{self, BufRead, Read};
use tracing::debug;

/// Reports repeat a subject and an author for each change that the commit made.
const MAX_FIELD_CHARS: usize = 300;

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: Oid,
    pub tree: Oid,
    pub parents: Vec<Oid>,
    /// After `.mailmap`, and clipped like the subject.
    pub author: String,
    pub authored: Timestamp,
    pub committed: Timestamp,
    pub subject: String,
}

impl Repository {
    /// Every ancestor of `tip`, parents first. No date cuts the walk short, since one commit with
    /// a wrong date would hide all those behind it.
    pub fn commits(&self, tip: Oid) -> Result<Vec<Commit>> {
        let format = "--format=%H%n%T%n%P%n%at%n%ct%n%aN%n%s";
        let flags = [
            "log",
            "-z",
            "--topo-order",
            "--reverse",
            "--no-show-signature",
            "--encoding=UTF-8",
            format,
        ];
        let tip = tip.to_string();
        self.stream(&[&flags[..], &[&tip, "--"]].concat(), |log| {
            let mut commits: Vec<Commit> = Vec::new();
            let mut latest = Timestamp::UNIX_EPOCH;
            while !log.fill_buf().map_err(broken_log)?.is_empty() {
                let commit = self.commit(log, latest)?;
                latest = latest.max(commit.committed);
                commits.push(commit);
            }
            Ok(commits)
        })
    }

    /// A date that can't be read counts as `latest`, since 1970 would put it before every window.
    fn commit(&self, log: &mut dyn BufRead, latest: Timestamp) -> Result<Commit> {
        let mut line = || {
            let mut line = String::new();
            log.read_line(&mut line).map(|_| line).map_err(broken_log)
        };
        let [id, tree, parents, authored, committed] =
            [line()?, line()?, line()?, line()?, line()?];
        let moment = |seconds: &str| {
            let seconds = seconds.trim().parse().ok();
            let moment = seconds.and_then(|seconds| Timestamp::from_second(seconds).ok());
            moment.unwrap_or_else(|| {
                debug!(commit = id.trim(), "its date can't be read");
                latest
            })
        };
        Ok(Commit {
            id: self.parse_id(id.as_bytes())?,
            tree: self.parse_id(tree.as_bytes())?,
            parents: parents
                .split_whitespace()
                .map(|parent| self.parse_id(parent.as_bytes()))
                .collect::<Result<_>>()?,
            author: clipped_field(log, b'\n').map_err(broken_log)?,
            authored: moment(&authored),
            committed: moment(&committed),
            subject: clipped_field(log, 0).map_err(broken_log)?,
        })
    }

    /// A file as staged, then as each of the last `limit` commits that changed it left it.
    pub fn versions(
        &self,
        path: &str,
        limit: usize,
    ) -> Result<impl Iterator<Item = Result<Vec<u8>, ReadError>>> {
        let pathspec = format!(":(top,literal){path}");
        let mut ids = Vec::new();
        let staged = self.output(&["ls-files", "-z", "--stage", "--", &pathspec])?;
        for record in staged.split(|byte| *byte == 0) {
            ids.extend(
                record
                    .split(|byte| *byte == b' ')
                    .nth(1)
                    .map(|id| self.parse_id(id))
                    .transpose()?,
            );
        }
        let mut trees = Vec::new();
        if self.has_commits() {
            let listed = self.output(&[
                "log",
                "--no-show-signature",
                "--no-follow",
                "--format=%T",
                &format!("-{limit}"),
                "HEAD",
                "--",
                &pathspec,
            ])?;
            for id in listed
                .split(|byte| *byte == b'\n')
                .filter(|id| !id.is_empty())
            {
                trees.push(self.parse_id(id)?);
            }
        }
        let committed = trees
            .into_iter()
            .filter_map(move |tree| self.at_tree(Some(tree)).file(path).transpose());
        let files = ids
            .into_iter()
            .map(|id| Ok(File::blob(id)))
            .chain(committed);
        let store = self.head().store();
        Ok(files.map(move |file| store.read(&file?, usize::MAX)))
    }

    /// The commits whose parents a shallow clone left out. If this list can't be read, git
    /// can't read it either, and `commits` fails at the first missing parent.
    pub fn shallow_boundary(&self) -> Vec<Oid> {
        let listed = std::fs::read(self.common_dir.join("shallow")).unwrap_or_default();
        listed
            .split(|byte| *byte == b'\n')
            .filter_map(|id| self.parse_id(id).ok())
            .collect()
    }
}

fn broken_log(error: io::Error) -> Error {
    Error::new(format!(
        "git log printed a record that could not be read: {error}"
    ))
}

/// The text before `end`. What is past the limit is skipped without being held.
fn clipped_field(log: &mut dyn BufRead, end: u8) -> io::Result<String> {
    let mut bytes = Vec::new();
    let enough = (MAX_FIELD_CHARS + 1) * char::MAX.len_utf8();
    Read::take(&mut *log, enough as u64).read_until(end, &mut bytes)?;
    if bytes.pop_if(|last| *last == end).is_none() {
        log.skip_until(end)?;
    }
    let text = String::from_utf8_lossy(&bytes);
    Ok(match text.char_indices().nth(MAX_FIELD_CHARS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.into_owned(),
    })
}
